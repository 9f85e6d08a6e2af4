// Each thread runs an automaton over its own stretch of a text.
__global__ void match(int* out, const unsigned char* text, const int* next, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, state = 0;
    for (int k = 0; k < length; ++k) state = next[state * 32 + text[i * length + k]];
    out[i] = state;
}
//@ buffer unsigned char text[16384 * 200] = i * i % 4093 % 32
//@ buffer int next[500 * 32] = i * 131 % 499
//@ buffer int out[16384]
//@ launch match<<<128, 128>>>(out, text, next, 200)
