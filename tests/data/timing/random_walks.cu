// Prices that take 48 normal steps.
__global__ void walk(float* out, int steps) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, state = i * 747796405u + 1;
    float price = 100;
    for (int k = 0; k < steps; ++k) {
        state = state * 1664525u + 1013904223u;
        float u = (state >> 8) * 5.9e-8f + 1e-8f;
        state = state * 1664525u + 1013904223u;
        price *= expf(0.01f * sqrtf(-2 * logf(u)) * __cosf((state >> 8) * 3.745e-7f));
    }
    out[i] = price;
}
//@ buffer float out[393216]
//@ launch walk<<<1536, 256>>>(out, 48)
