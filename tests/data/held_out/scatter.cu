// A permutation applied by scattered stores.
//@ param N = 262144 in 1024..8388608
__global__ void permute(float* out, const float* in) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i * 2654435761u % N] = in[i];
}
//@ buffer float in[N]
//@ buffer float out[N]
//@ launch permute<<<N / 256, 256>>>(out, in)
