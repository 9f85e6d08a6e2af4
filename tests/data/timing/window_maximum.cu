// The largest of 41 neighbours.
__global__ void widest(int* out, const int* in, int reach) {
    __shared__ int tile[256 + 64];
    int i = blockIdx.x * 256 + threadIdx.x;
    tile[threadIdx.x] = in[i];
    if (threadIdx.x < 64) tile[256 + threadIdx.x] = in[i + 256];
    __syncthreads();
    int most = 0;
    for (int k = 0; k <= reach; ++k) most = max(most, tile[threadIdx.x + k]);
    out[i] = most;
}
//@ buffer int in[3145728 + 64]
//@ buffer int out[3145728]
//@ launch widest<<<12288, 256>>>(out, in, 40)
