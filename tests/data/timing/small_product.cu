// A matrix product that is too small to fill the GPU.
__global__ void product(float* c, const float* a, const float* b, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && column < n) {
        float sum = 0;
        for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }
}
//@ buffer float a[300 * 300]
//@ buffer float b[300 * 300]
//@ buffer float c[300 * 300]
//@ launch product<<<dim3(19, 19), dim3(16, 16)>>>(c, a, b, 300)
