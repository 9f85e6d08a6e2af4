// A matrix times a vector, with each row split over sixteen blocks.
__global__ void multiply(float* y, const float* a, const float* x, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int part = 0; part < 8; ++part) {
        float sum = 0;
        for (int k = 0; k < 4; ++k) {
            int column = blockIdx.y * 32 + part * 4 + k;
            sum += a[column * rows + row] * x[column];
        }
        atomicAdd(&y[row], sum);
    }
}
//@ buffer float a[512 * 20480]
//@ buffer float x[512]
//@ buffer float y[20480]
//@ launch multiply<<<dim3(80, 16), 256>>>(y, a, x, 20480)
