// A picture is enlarged by half, between its pixels.
__global__ void enlarge(float* out, const float* in, int width) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float u = x * 0.6666f, v = y * 0.6666f;
    int left = u, top = v;
    const float* p = in + top * width + left;
    u -= left, v -= top;
    out[y * 3072 + x] = (1 - v) * ((1 - u) * p[0] + u * p[1]) + v * ((1 - u) * p[width] + u * p[width + 1]);
}
//@ buffer float in[2050 * 1400]
//@ buffer float out[3072 * 2048]
//@ launch enlarge<<<dim3(96, 256), dim3(32, 8)>>>(out, in, 2050)
