// Indices from data.
#define N (2000000 + 256 * CHANCE)
#define TABLE (50000 + 2000 * CHANCE)
__global__ void k(float* c, const float* a, const int* at) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) c[i] = a[at[i]];
}
//@ buffer float a[TABLE]
//@ buffer float c[N]
//@ buffer int at[N] = random(0, TABLE - 1)
//@ launch k<<<(N + 255) / 256, 256>>>(c, a, at)
