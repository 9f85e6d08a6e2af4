// Pairs of values are counted in 64 x 64 global bins.
__global__ void count(int* bins, const int* a, const int* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&bins[a[i] * 64 + b[i]], 1);
}
//@ buffer int a[786432] = i * i % 8191 % 64
//@ buffer int b[786432] = i * 77 % 1031 % 64
//@ buffer int bins[4096]
//@ launch count<<<3072, 256>>>(bins, a, b)
