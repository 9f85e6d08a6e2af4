// A matrix gets the outer product of two vectors added.
__global__ void update(float* m, const float* u, const float* v, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && column < n) m[row * n + column] += u[row] * v[column];
}
//@ buffer float m[3000 * 3000]
//@ buffer float u[3000]
//@ buffer float v[3000]
//@ launch update<<<dim3(94, 188), dim3(32, 16)>>>(m, u, v, 3000)
