// Each 3 x 3 patch of a picture becomes a column of a matrix.
__global__ void unfold(float* out, const float* in, int width, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % (width - 2), y = i / (width - 2);
    if (i >= count) return;
    for (int dy = 0; dy < 3; ++dy)
        for (int dx = 0; dx < 3; ++dx) out[(dy * 3 + dx) * count + i] = in[(y + dy) * width + x + dx];
}
//@ buffer float in[1200 * 1200]
//@ buffer float out[9 * 1198 * 1198]
//@ launch unfold<<<5607, 256>>>(out, in, 1200, 1198 * 1198)
