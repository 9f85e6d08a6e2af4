// Neurons with two gates take 50 steps.
__global__ void excite(float* voltage, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = voltage[i], gate = 0.3f;
    for (int k = 0; k < steps; ++k) {
        float open = 1 / (1 + expf(-0.1f * v));
        gate += 0.05f * (tanhf(0.03f * v) - gate);
        v += 0.1f * (open * (50 - v) - gate * (v + 80));
    }
    voltage[i] = v;
}
//@ buffer float voltage[393216] = i % 60 - 50
//@ launch excite<<<1536, 256>>>(voltage, 50)
