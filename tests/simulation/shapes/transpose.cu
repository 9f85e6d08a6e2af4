// Stores that fill their sectors in parts.
#define N (2048 + CHANCE / 100 * 32)
__global__ void k(float* c, const float* a) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    c[x * N + y] = a[y * N + x];
}
//@ buffer float a[N * N]
//@ buffer float c[N * N]
//@ launch k<<<dim3(N / 32, N / 8), dim3(32, 8)>>>(c, a)
