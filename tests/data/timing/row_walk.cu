// Each of a few threads sums a row of its own.
__global__ void sumRows(float* out, const float* in, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += in[row * width + k];
    out[row] = sum;
}
//@ buffer float in[2048 * 1000]
//@ buffer float out[2048]
//@ launch sumRows<<<16, 128>>>(out, in, 1000)
