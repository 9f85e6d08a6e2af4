// A copy by a grid of 40 blocks.
__global__ void copy(float* out, const float* in, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) out[i] = 2 * in[i];
}
//@ buffer float in[1000000]
//@ buffer float out[1000000]
//@ launch copy<<<40, 256>>>(out, in, 1000000)
