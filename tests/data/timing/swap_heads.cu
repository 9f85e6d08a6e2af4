// Tokens and heads change places in a tensor.
__global__ void swap(float* out, const float* in, int tokens, int heads, int size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, d = i % size, head = i / size % heads, token = i / size / heads;
    out[(head * tokens + token) * size + d] = in[i];
}
//@ buffer float in[8192 * 12 * 64]
//@ buffer float out[8192 * 12 * 64]
//@ launch swap<<<24576, 256>>>(out, in, 8192, 12, 64)
