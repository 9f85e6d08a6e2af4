// A sparse product with a thread for each entry.
__global__ void multiply(float* y, const int* row, const int* column, const float* value, const float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&y[row[i]], value[i] * x[column[i]]);
}
//@ buffer int row[2097152] = i / 11
//@ buffer int column[2097152] = (i / 11 + i * 97 % 500) % 190000
//@ buffer float value[2097152]
//@ buffer float x[190000]
//@ buffer float y[190700]
//@ launch multiply<<<8192, 256>>>(y, row, column, value, x)
