// Half of the blocks do nothing.
#define N (384 + CHANCE / 20)
__global__ void k(float* c, const float* a, const float* b) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > y || y >= N) return;
    float sum = 0;
    for (int k = 0; k < N; ++k) sum += a[y * N + k] * b[k * N + x];
    c[y * N + x] = sum;
}
//@ buffer float a[N * N]
//@ buffer float b[N * N]
//@ buffer float c[N * N]
//@ launch k<<<dim3((N + 15) / 16, (N + 15) / 16), dim3(16, 16)>>>(c, a, b)
