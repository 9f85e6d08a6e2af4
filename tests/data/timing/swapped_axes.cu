// A sum of matrices in which threadIdx.x picks the row.
__global__ void add(float* c, const float* a, const float* b, int n) {
    int row = blockIdx.x * 16 + threadIdx.x, column = blockIdx.y * 16 + threadIdx.y;
    c[row * n + column] = a[row * n + column] + b[row * n + column];
}
//@ buffer float a[1600 * 1600]
//@ buffer float b[1600 * 1600]
//@ buffer float c[1600 * 1600]
//@ launch add<<<dim3(100, 100), dim3(16, 16)>>>(c, a, b, 1600)
