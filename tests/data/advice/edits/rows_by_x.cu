// threadIdx.x picks the row, and no launch is given.
__global__ void add(float* c, const float* a, const float* b, int rows, int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) { int idx = row * cols + col; c[idx] = a[idx] + b[idx]; }
}
// Real launch: add<<<dim3(14, 7), dim3(5, 7)>>>(z, x, y, 70, 45)
