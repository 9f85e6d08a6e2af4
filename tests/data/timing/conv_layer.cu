// A layer of 16 filters of 3 x 3 over 8 channels.
__global__ void convolve(float* out, const float* in, const float* weights, int channels, int width) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, filter = blockIdx.z;
    float sum = 0;
    for (int c = 0; c < channels; ++c)
        for (int p = 0; p < 3; ++p)
            for (int q = 0; q < 3; ++q)
                sum += in[(c * (width + 2) + y + p) * (width + 2) + x + q] * weights[((filter * channels + c) * 3 + p) * 3 + q];
    out[(filter * width + y) * width + x] = sum;
}
//@ buffer float in[8 * 162 * 162]
//@ buffer float weights[16 * 8 * 9]
//@ buffer float out[16 * 160 * 160]
//@ launch convolve<<<dim3(10, 10, 16), dim3(16, 16)>>>(out, in, weights, 8, 160)
