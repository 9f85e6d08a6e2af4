// An exponential average down each column.
__global__ void average(float* out, const float* in, int columns, int rows) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    float mean = 0;
    for (int y = 0; y < rows; ++y) {
        mean = 0.9f * mean + 0.1f * in[y * columns + x];
        out[y * columns + x] = mean;
    }
}
//@ buffer float in[150 * 6144]
//@ buffer float out[150 * 6144]
//@ launch average<<<96, 64>>>(out, in, 6144, 150)
