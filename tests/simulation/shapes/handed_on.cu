// A later launch finds the end of the output in L2, and not its start.
#define BLOCKS (58000 + 7 * CHANCE)
__global__ void k(float* c, const float* a, int first) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[first * 256 + i] += a[first * 256 + i];
}
//@ buffer float a[BLOCKS * 256]
//@ buffer float c[BLOCKS * 256]
//@ launch k<<<BLOCKS, 256>>>(c, a, 0)
//@ launch k<<<200, 256>>>(c, a, BLOCKS - 200)
//@ launch k<<<200, 256>>>(c, a, 0)
