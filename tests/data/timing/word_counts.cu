// Counts of words, scattered over a table of a few thousand.
__global__ void count(int* counts, const int* words) {
    atomicAdd(&counts[words[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}
//@ buffer int words[1572864] = (i * i / 7 + i * 31) % 3001
//@ buffer int counts[3001]
//@ launch count<<<6144, 256>>>(counts, words)
