// A thread averages each column of a tall matrix.
__global__ void average(float* out, const float* in, int rows, int columns) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x >= columns) return;
    float sum = 0;
    for (int y = 0; y < rows; ++y) sum += in[y * columns + x];
    out[x] = sum / rows;
}
//@ buffer float in[2000 * 3000]
//@ buffer float out[3000]
//@ launch average<<<24, 128>>>(out, in, 2000, 3000)
