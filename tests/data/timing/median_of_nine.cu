// A median filter by exchanges in registers.
__global__ void median(float* out, const float* in, int width) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float v[9];
    for (int k = 0; k < 9; ++k) v[k] = in[(y + k / 3) * width + x + k % 3];
    for (int a = 0; a < 5; ++a)
        for (int b = a + 1; b < 9; ++b) {
            float low = fminf(v[a], v[b]);
            v[b] = fmaxf(v[a], v[b]);
            v[a] = low;
        }
    out[y * width + x] = v[4];
}
//@ buffer float in[2080 * 2050]
//@ buffer float out[2080 * 2050]
//@ launch median<<<dim3(64, 256), dim3(32, 8)>>>(out, in, 2080)
