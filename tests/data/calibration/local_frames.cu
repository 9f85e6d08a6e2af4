// Every thread of a full GPU fills a local array of WORDS words and reads it back.
//@ param WORDS = 16 in 4..256
__global__ void frames(float* out, int shift) {
    float mine[WORDS];
#pragma unroll 1
    for (int k = 0; k < WORDS; ++k) mine[k] = threadIdx.x + k;
    float sum = 0.0f;
#pragma unroll 1
    for (int k = 0; k < WORDS; ++k) sum += mine[(k + shift) % WORDS];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
//@ buffer float out[2112 * 256]
//@ launch frames<<<2112, 256>>>(out, 3)
