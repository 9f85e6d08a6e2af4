// The end of the grid is unlike its start.
#define TURN (20000 + 20 * CHANCE)
__global__ void k(float* c, const float* a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x < TURN) c[i] = a[i];
    else c[i] = a[i % 4096 * 2] + a[i % 4096 * 2 + 1];
}
//@ buffer float a[60000 * 256]
//@ buffer float c[60000 * 256]
//@ launch k<<<60000, 256>>>(c, a)
