// One block does a tenth of the work.
#define HEAVY (5000 + 41 * CHANCE)
__global__ void k(float* c, const float* a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    int turns = blockIdx.x == HEAVY ? 20000 : 2;
    for (int k = 0; k < turns; ++k) sum += a[i + k * 256];
    c[i] = sum;
}
//@ buffer float a[70000 * 256]
//@ buffer float c[50000 * 256]
//@ launch k<<<50000, 256>>>(c, a)
