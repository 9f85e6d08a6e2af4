// Barriers, and guards inside the loop.
#define N (290 + CHANCE / 20)
__global__ void k(float* c, const float* a, const float* b) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    __shared__ float left[16][16], right[16][16];
    int tx = threadIdx.x, ty = threadIdx.y;
    float sum = 0;
    for (int t = 0; t < N; t += 16) {
        left[ty][tx] = y < N && t + tx < N ? a[y * N + t + tx] : 0;
        right[ty][tx] = x < N && t + ty < N ? b[(t + ty) * N + x] : 0;
        __syncthreads();
        for (int k = 0; k < 16; ++k) sum += left[ty][k] * right[k][tx];
        __syncthreads();
    }
    if (x < N && y < N) c[y * N + x] = sum;
}
//@ buffer float a[N * N]
//@ buffer float b[N * N]
//@ buffer float c[N * N]
//@ launch k<<<dim3((N + 15) / 16, (N + 15) / 16), dim3(16, 16)>>>(c, a, b)
