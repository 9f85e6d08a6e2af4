// A flat tile behind a macro, with no parameter for its pitch.
#define TILE(r, c) tile[(r) * 64 + (c)]
__global__ void transpose(float* out, const float* in) {
    __shared__ float tile[64 * 64];
    for (int r = threadIdx.y; r < 64; r += 4) TILE(r, threadIdx.x) = in[r * 64 + threadIdx.x];
    __syncthreads();
    for (int r = threadIdx.y; r < 64; r += 4) out[r * 64 + threadIdx.x] = TILE(threadIdx.x, r);
}
//@ launch transpose<<<1, dim3(64, 4)>>>(out, in)
//@ buffer float in[4096]
//@ buffer float out[4096]
