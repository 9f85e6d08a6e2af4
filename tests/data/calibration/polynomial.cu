// DEGREE multiply-adds a word: from bound by DRAM to bound by arithmetic.
//@ param DEGREE = 64 in 1..1024
__global__ void horner(float* out, const float* in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i], y = 1.0f;
    for (int k = 0; k < DEGREE; ++k) y = y * x + 0.5f;
    out[i] = y;
}
//@ buffer float in[4194304]
//@ buffer float out[4194304]
//@ launch horner<<<16384, 256>>>(out, in)
