// A signal is thinned to a sixteenth.
__global__ void thin(float* out, const float* in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[16 * i];
}
//@ buffer float in[16 * 1572864]
//@ buffer float out[1572864]
//@ launch thin<<<6144, 256>>>(out, in)
