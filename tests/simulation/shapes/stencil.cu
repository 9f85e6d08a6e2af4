// Neighbouring rows are reused a wave later.
#define N (2600 + CHANCE / 3)
__global__ void k(float* c, const float* a) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= N - 1 || y >= N - 1) return;
    int at = y * N + x;
    c[at] = a[at] + a[at - 1] + a[at + 1] + a[at - N] + a[at + N];
}
//@ buffer float a[N * N]
//@ buffer float c[N * N]
//@ launch k<<<dim3((N + 31) / 32, (N + 7) / 8), dim3(32, 8)>>>(c, a)
