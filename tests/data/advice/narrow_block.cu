// Blocks two threads wide.
__global__ void copy(float* out, const float* in) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * 256 + x] = in[y * 256 + x];
}
//@ buffer float in[256 * 256]
//@ buffer float out[256 * 256]
//@ launch copy<<<dim3(128, 4), dim3(2, 64)>>>(out, in)
