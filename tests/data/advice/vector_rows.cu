// Rows that are written as floats and read as float4, which must stay aligned.
__global__ void rows(float4* out, const float* in) {
    __shared__ __align__(16) float tile[32][32];
    for (int r = 0; r < 32; ++r) tile[r][threadIdx.x] = in[r * 32 + threadIdx.x];
    __syncthreads();
    for (int c = 0; c < 8; ++c)
        out[c * 32 + threadIdx.x] = *reinterpret_cast<float4*>(&tile[threadIdx.x][c * 4]);
}
//@ buffer float in[1024]
//@ buffer float out[1024]
//@ launch rows<<<1, 32>>>(out, in)
