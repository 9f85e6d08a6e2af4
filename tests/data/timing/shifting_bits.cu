// A generator of 64-bit numbers, whose set bits are counted.
__global__ void generate(int* out, int draws) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, ones = 0;
    unsigned long long state = 88172645463325252ull + i;
    for (int k = 0; k < draws; ++k) {
        state ^= state << 13, state ^= state >> 7, state ^= state << 17;
        ones += __popcll(state);
    }
    out[i] = ones;
}
//@ buffer int out[524288]
//@ launch generate<<<2048, 256>>>(out, 80)
