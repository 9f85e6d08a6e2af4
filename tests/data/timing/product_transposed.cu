// A tiled product whose second tile is stored by columns, without padding.
__global__ void product(float* c, const float* a, const float* b, int n) {
    __shared__ float left[16][16], right[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[ty][tx] = a[row * n + start + tx];
        right[tx][ty] = b[(start + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; ++k) sum += left[ty][k] * right[tx][k];
        __syncthreads();
    }
    c[row * n + column] = sum;
}
//@ buffer float a[448 * 448]
//@ buffer float b[448 * 448]
//@ buffer float c[448 * 448]
//@ launch product<<<dim3(28, 28), dim3(16, 16)>>>(c, a, b, 448)
