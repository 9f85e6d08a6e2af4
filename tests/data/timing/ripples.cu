// The sum of 24 circular waves.
__global__ void ripples(float* out, int sources) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float height = 0;
    for (int k = 0; k < sources; ++k) {
        float dx = x - 40.5f * k, dy = y - 17.5f * k, far = sqrtf(dx * dx + dy * dy);
        height += __sinf(0.3f * far) / (1 + far);
    }
    out[y * 1024 + x] = height;
}
//@ buffer float out[1024 * 1024]
//@ launch ripples<<<dim3(32, 128), dim3(32, 8)>>>(out, 24)
