// Darts from a shift generator, counted if they fall in a circle.
__global__ void throwDarts(int* out, int darts) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, state = i * 747796405u + 1;
    int inside = 0;
    for (int k = 0; k < darts; ++k) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        float x = (state & 65535) / 65536.0f, y = (state >> 16) / 65536.0f;
        inside += x * x + y * y < 1;
    }
    out[i] = inside;
}
//@ buffer int out[262144]
//@ launch throwDarts<<<1024, 256>>>(out, 300)
