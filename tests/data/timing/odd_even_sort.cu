// Each block sorts 256 keys by exchanging neighbours.
__global__ void sort(int* keys) {
    __shared__ int tile[256];
    int t = threadIdx.x;
    tile[t] = keys[blockIdx.x * 256 + t];
    tile[t + 128] = keys[blockIdx.x * 256 + t + 128];
    for (int step = 0; step < 256; ++step) {
        __syncthreads();
        int at = 2 * t + step % 2;
        if (at < 255 && tile[at] > tile[at + 1]) {
            int kept = tile[at];
            tile[at] = tile[at + 1];
            tile[at + 1] = kept;
        }
    }
    __syncthreads();
    keys[blockIdx.x * 256 + t] = tile[t];
    keys[blockIdx.x * 256 + t + 128] = tile[t + 128];
}
//@ buffer int keys[600 * 256] = i * 7919 % 1009
//@ launch sort<<<600, 128>>>(keys)
