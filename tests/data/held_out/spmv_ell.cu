// A banded sparse product with sixteen entries a row, stored row by row or column by column.
//@ param BY_COLUMN = 0 in 0..1
#define ROWS 262144
__global__ void spmv(float* y, const int* column, const float* value, const float* x) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < 16; ++k) {
        int at = BY_COLUMN ? k * ROWS + row : row * 16 + k;
        sum += value[at] * x[column[at]];
    }
    y[row] = sum;
}
//@ buffer int column[16 * 262144] = ((BY_COLUMN ? i % 262144 : i / 16) + i * i % 1021) % 262144
//@ buffer float value[16 * 262144]
//@ buffer float x[262144]
//@ buffer float y[262144]
//@ launch spmv<<<1024, 256>>>(y, column, value, x)
