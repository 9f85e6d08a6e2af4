// The tile is also read as one flat run, so no other layout of its rows keeps the results. The
// inputs are all equal, which would hide that.
__global__ void aliased(float* out, const float* in) {
    __shared__ float tile[32][32];
    for (int r = 0; r < 32; ++r) tile[threadIdx.x][r] = in[r * 32 + threadIdx.x];
    __syncthreads();
    const float* flat = &tile[0][0];
    for (int r = 0; r < 32; ++r) out[r * 32 + threadIdx.x] = flat[r * 32 + threadIdx.x];
}
//@ buffer float in[1024] = 1
//@ buffer float out[1024]
//@ launch aliased<<<1, 32>>>(out, in)
