// Atomics on a few lines.
#define N (4096 + CHANCE / 100 * 256)
__global__ void k(float* c, const float* a) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    atomicAdd(&c[x], a[y * N + x]);
}
//@ buffer float a[N * N]
//@ buffer float c[N]
//@ launch k<<<dim3(N / 64, N / 4), dim3(64, 4)>>>(c, a)
