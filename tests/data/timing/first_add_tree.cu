// A sum whose threads add two elements as they load, and whose last warp needs no barrier.
__global__ void reduce(float* out, const float* in) {
    __shared__ float parts[256];
    int t = threadIdx.x, i = blockIdx.x * 512 + t;
    parts[t] = in[i] + in[i + 256];
    __syncthreads();
    for (int half = 128; half >= 32; half /= 2) {
        if (t < half) parts[t] += parts[t + half];
        __syncthreads();
    }
    if (t < 32) {
        float sum = parts[t];
        for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
        if (t == 0) out[blockIdx.x] = sum;
    }
}
//@ buffer float in[20000 * 512]
//@ buffer float out[20000]
//@ launch reduce<<<20000, 256>>>(out, in)
