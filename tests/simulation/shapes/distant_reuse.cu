// The grid passes over one table again and again.
#define ROWS (200 + 8 * CHANCE)
__global__ void k(float* c, const float* a) {
    float sum = 0;
    for (int k = 0; k < 8; ++k) sum += a[blockIdx.x % ROWS * 1024 + k * 128 + threadIdx.x];
    if (threadIdx.x < 32) c[blockIdx.x * 32 + threadIdx.x] = sum;
}
//@ buffer float a[ROWS * 1024]
//@ buffer float c[60000 * 32]
//@ launch k<<<60000, 128>>>(c, a)
