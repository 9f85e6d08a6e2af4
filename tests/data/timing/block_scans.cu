// Prefix sums of 512 values by doubling, between two buffers.
__global__ void scan(int* data) {
    __shared__ int sums[2][512];
    int t = threadIdx.x, from = 0;
    sums[0][t] = data[blockIdx.x * 512 + t];
    for (int gap = 1; gap < 512; gap *= 2) {
        __syncthreads();
        sums[1 - from][t] = t >= gap ? sums[from][t] + sums[from][t - gap] : sums[from][t];
        from = 1 - from;
    }
    data[blockIdx.x * 512 + t] = sums[from][t];
}
//@ buffer int data[8192 * 512]
//@ launch scan<<<8192, 512>>>(data)
