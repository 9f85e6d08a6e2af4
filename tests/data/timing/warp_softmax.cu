// A warp takes the softmax of a row of 256.
__global__ void softmax(float* out, const float* in) {
    int lane = threadIdx.x % 32, first = (blockIdx.x * 4 + threadIdx.x / 32) * 256 + lane;
    float values[8], most = -1e30f, sum = 0;
    for (int k = 0; k < 8; ++k) most = fmaxf(most, values[k] = in[first + 32 * k]);
    for (int gap = 16; gap > 0; gap /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, gap));
    for (int k = 0; k < 8; ++k) sum += values[k] = expf(values[k] - most);
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
    for (int k = 0; k < 8; ++k) out[first + 32 * k] = values[k] / sum;
}
//@ buffer float in[24576 * 256]
//@ buffer float out[24576 * 256]
//@ launch softmax<<<6144, 128>>>(out, in)
