// A transpose whose loads scatter. The block's height decides how much of each sector L1 saves.
//@ param N = 2048 in 64..8192
//@ param BY = 8 in 1..32
__global__ void transpose(float* out, const float* in) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
    out[y * N + x] = in[x * N + y];
}
//@ buffer float in[N * N]
//@ buffer float out[N * N]
//@ launch transpose<<<dim3(N / 32, N / BY), dim3(32, BY)>>>(out, in)
