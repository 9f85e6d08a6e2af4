// A copy that starts three floats into a line.
__global__ void copy(float* out, const float* in, int offset) {
    int i = blockIdx.x * blockDim.x + threadIdx.x + offset;
    out[i] = in[i];
}
//@ buffer float in[12582912 + 32]
//@ buffer float out[12582912 + 32]
//@ launch copy<<<49152, 256>>>(out, in, 3)
