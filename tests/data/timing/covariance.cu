// The covariance of 96 columns.
__global__ void covariance(float* out, const float* data, int columns, int rows) {
    int a = blockIdx.x * 32 + threadIdx.x, b = blockIdx.y * 4 + threadIdx.y;
    float sum = 0;
    for (int row = 0; row < rows; ++row) sum += data[row * columns + a] * data[row * columns + b];
    out[b * columns + a] = sum / (rows - 1);
}
//@ buffer float data[1000 * 96]
//@ buffer float out[96 * 96]
//@ launch covariance<<<dim3(3, 24), dim3(32, 4)>>>(out, data, 96, 1000)
