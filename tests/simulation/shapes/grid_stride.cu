// A few long blocks.
#define N (24000000 + 999 * CHANCE)
__global__ void k(float* c, const float* a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (; i < N; i += gridDim.x * blockDim.x) c[i] = a[i] + c[i];
}
//@ buffer float a[N]
//@ buffer float c[N]
//@ launch k<<<40 + CHANCE % 200, 256>>>(c, a)
