// Atomics straight to global memory, on few or many bins.
//@ param BINS = 256 in 1..1048576
__global__ void count(float* bins, const int* keys) {
    atomicAdd(&bins[keys[blockIdx.x * blockDim.x + threadIdx.x]], 1.0f);
}
//@ buffer int keys[524288] = (i * i * 7919 + i * 104729) % 1000000007 % BINS
//@ buffer float bins[BINS]
//@ launch count<<<2048, 256>>>(bins, keys)
