// threadIdx.x picks the row, in a matrix that is not square.
//@ param ROWS = 128 in 32..1024
__global__ void scale(float* out, const float* in, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    out[row * columns + column] = 2 * in[row * columns + column];
}
//@ buffer float in[ROWS * 64]
//@ buffer float out[ROWS * 64]
//@ launch scale<<<dim3(ROWS / 32, 8), dim3(32, 8)>>>(out, in, 64)
