// A prefix sum that sweeps up a tree and down again.
__global__ void scan(int* out, const int* in) {
    __shared__ int sums[512];
    int t = threadIdx.x, first = blockIdx.x * 512;
    sums[t] = in[first + t];
    sums[t + 256] = in[first + t + 256];
    for (int gap = 1; gap <= 256; gap *= 2) {
        __syncthreads();
        int at = (t + 1) * 2 * gap - 1;
        if (at < 512) sums[at] += sums[at - gap];
    }
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        int at = (t + 1) * 2 * gap - 1;
        if (at + gap < 512) sums[at + gap] += sums[at];
    }
    __syncthreads();
    out[first + t] = sums[t];
    out[first + t + 256] = sums[t + 256];
}
//@ buffer int in[8000 * 512]
//@ buffer int out[8000 * 512]
//@ launch scan<<<8000, 256>>>(out, in)
