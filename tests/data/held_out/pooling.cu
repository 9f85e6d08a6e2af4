// The largest value of each WINDOW x WINDOW square.
//@ param WINDOW = 2 in 2..16
#define SIDE 2048
__global__ void pool(float* out, const float* in) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    float top = 0.0f;
    for (int dy = 0; dy < WINDOW; ++dy)
        for (int dx = 0; dx < WINDOW; ++dx) top = fmaxf(top, in[(y * WINDOW + dy) * SIDE + x * WINDOW + dx]);
    out[y * (SIDE / WINDOW) + x] = top;
}
//@ buffer float in[2048 * 2048]
//@ buffer float out[1024 * 1024]
//@ launch pool<<<dim3(64 / WINDOW, 512 / WINDOW), dim3(32, 4)>>>(out, in)
