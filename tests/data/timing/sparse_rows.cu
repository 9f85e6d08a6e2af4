// A sparse matrix times a vector, a row to a thread.
__global__ void multiply(float* y, const int* start, const int* column, const float* value, const float* x) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = start[row]; k < start[row + 1]; ++k) sum += value[k] * x[column[k]];
    y[row] = sum;
}
//@ buffer int start[131073] = 14 * i + i * 5 % 7
//@ buffer int column[14 * 131074] = (i / 14 + i * 613 % 2000) % 131072
//@ buffer float value[14 * 131074]
//@ buffer float x[131072]
//@ buffer float y[131072]
//@ launch multiply<<<1024, 128>>>(y, start, column, value, x)
