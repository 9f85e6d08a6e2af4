// A transpose without a tile.
__global__ void transpose(float* out, const float* in, int n) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}
//@ buffer float in[1536 * 1536]
//@ buffer float out[1536 * 1536]
//@ launch transpose<<<dim3(48, 192), dim3(32, 8)>>>(out, in, 1536)
