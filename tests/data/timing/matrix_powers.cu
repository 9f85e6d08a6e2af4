// Each thread raises a matrix of 3 x 3 to a power, in registers.
__global__ void power(float* out, const float* in, int threads, int exponent) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float m[9], p[9], next[9];
    for (int k = 0; k < 9; ++k) p[k] = m[k] = in[k * threads + i];
    for (int e = 1; e < exponent; ++e) {
        for (int k = 0; k < 9; ++k) next[k] = p[k / 3 * 3] * m[k % 3] + p[k / 3 * 3 + 1] * m[3 + k % 3] + p[k / 3 * 3 + 2] * m[6 + k % 3];
        for (int k = 0; k < 9; ++k) p[k] = next[k];
    }
    out[i] = p[0] + p[4] + p[8];
}
//@ buffer float in[9 * 262144]
//@ buffer float out[262144]
//@ launch power<<<1024, 256>>>(out, in, 262144, 120)
