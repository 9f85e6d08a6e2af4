// A sum of vectors, with a ragged last block.
#define N (20000000 + 1001 * CHANCE)
__global__ void k(float* c, const float* a, const float* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) c[i] = a[i] + b[i];
}
//@ buffer float a[N]
//@ buffer float b[N]
//@ buffer float c[N]
//@ launch k<<<(N + 511) / 512, 512>>>(c, a, b)
