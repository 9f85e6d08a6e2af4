// A sum by a tree whose active threads are chosen by a remainder.
__global__ void reduce(int* out, const int* in) {
    __shared__ int parts[512];
    unsigned t = threadIdx.x;
    parts[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0) parts[t] += parts[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = parts[0];
}
//@ buffer int in[4096 * 512]
//@ buffer int out[4096]
//@ launch reduce<<<4096, 512>>>(out, in)
