// Each thread keeps a row of shared memory, so all lanes meet in two banks.
__global__ void smooth(float* out, int rounds) {
    __shared__ float rows[128][16];
    int t = threadIdx.x;
    for (int k = 0; k < 16; ++k) rows[t][k] = t + k;
    for (int r = 0; r < rounds; ++r) rows[t][r % 16] += 0.5f * rows[t][(r + 5) % 16];
    out[blockIdx.x * 128 + t] = rows[t][rounds % 16];
}
//@ buffer float out[1024 * 128]
//@ launch smooth<<<1024, 128>>>(out, 50)
