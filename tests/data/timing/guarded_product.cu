// A tiled product of a thin shape whose sides are no multiples of the tile.
__global__ void product(float* c, const float* a, const float* b, int m, int n, int depth) {
    __shared__ float left[16][16], right[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
    float sum = 0;
    for (int start = 0; start < depth; start += 16) {
        left[ty][tx] = row < m && start + tx < depth ? a[row * depth + start + tx] : 0;
        right[ty][tx] = column < n && start + ty < depth ? b[(start + ty) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < 16; ++k) sum += left[ty][k] * right[k][tx];
        __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
}
//@ buffer float a[100 * 1500]
//@ buffer float b[1500 * 120]
//@ buffer float c[100 * 120]
//@ launch product<<<dim3(8, 7), dim3(16, 16)>>>(c, a, b, 100, 120, 1500)
