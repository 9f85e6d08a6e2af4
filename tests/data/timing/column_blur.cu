// A filter of nine taps down the columns, whose tile is stored by columns.
__global__ void blur(float* out, const float* in, int width) {
    __shared__ float tile[32][24];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 16;
    for (int k = threadIdx.y; k < 24; k += 8) tile[threadIdx.x][k] = in[(y + k) * width + x];
    __syncthreads();
    for (int row = threadIdx.y; row < 16; row += 8) {
        float sum = 0;
        for (int k = 0; k < 9; ++k) sum += (5 - abs(k - 4)) * tile[threadIdx.x][row + k];
        out[(y + row) * width + x] = sum;
    }
}
//@ buffer float in[1536 * 1544]
//@ buffer float out[1536 * 1536]
//@ launch blur<<<dim3(48, 96), dim3(32, 8)>>>(out, in, 1536)
