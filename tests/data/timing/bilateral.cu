// A 5 x 5 filter whose weights depend on the pixels.
__global__ void filter(float* out, const float* in, int width, int radius) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float centre = in[y * width + x], sum = 0, weights = 0;
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx) {
            float value = in[min(max(y + dy, 0), width - 1) * width + min(max(x + dx, 0), width - 1)];
            float weight = expf(-(dx * dx + dy * dy) * 0.1f - (value - centre) * (value - centre));
            sum += weight * value, weights += weight;
        }
    out[y * width + x] = sum / weights;
}
//@ buffer float in[1024 * 1024] = i % 3
//@ buffer float out[1024 * 1024]
//@ launch filter<<<dim3(32, 128), dim3(32, 8)>>>(out, in, 1024, 2)
