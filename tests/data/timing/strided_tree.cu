// A sum by a tree whose active threads are neighbours, and whose words are not.
__global__ void reduce(float* out, const float* in) {
    __shared__ float parts[256];
    parts[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        unsigned at = 2 * gap * threadIdx.x;
        if (at < blockDim.x) parts[at] += parts[at + gap];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = parts[0];
}
//@ buffer float in[16384 * 256]
//@ buffer float out[16384]
//@ launch reduce<<<16384, 256>>>(out, in)
