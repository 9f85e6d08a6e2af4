// Each plane of the grid reads the same image.
#define N (160 + CHANCE / 250 * 32)
__global__ void k(float* c, const float* a) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < 5; ++j)
        for (int k = 0; k < 5; ++k) sum += a[(y + j) * (N + 32) + x + k];
    c[(blockIdx.z * N + y) * N + x] = sum;
}
//@ buffer float a[(N + 4) * (N + 32)]
//@ buffer float c[64 * N * N]
//@ launch k<<<dim3(N / 32, N / 8, 64), dim3(32, 8)>>>(c, a)
