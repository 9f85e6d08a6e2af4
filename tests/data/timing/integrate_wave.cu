// The trapezoid rule, with the exact functions and a division.
__global__ void integrate(float* out, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < steps; ++k) {
        float x = i * 1e-6f + k * 0.05f;
        sum += cosf(x) * expf(-x) / (1 + x * x);
    }
    out[i] = sum * 0.05f;
}
//@ buffer float out[393216]
//@ launch integrate<<<1536, 256>>>(out, 64)
