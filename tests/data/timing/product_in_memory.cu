// A matrix product that keeps its sum in global memory.
__global__ void product(float* c, const float* a, const float* b, int n) {
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}
//@ buffer float a[192 * 192]
//@ buffer float b[192 * 192]
//@ buffer float c[192 * 192]
//@ launch product<<<dim3(12, 12), dim3(16, 16)>>>(c, a, b, 192)
