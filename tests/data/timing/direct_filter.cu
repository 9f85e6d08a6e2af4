// A filter of 129 taps, all from global memory.
__global__ void filter(float* out, const float* in, const float* taps, int count, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < width; ++k) {
        int at = i - width / 2 + k;
        if (at >= 0 && at < count) sum += in[at] * taps[k];
    }
    out[i] = sum;
}
//@ buffer float in[262144]
//@ buffer float taps[129]
//@ buffer float out[262144]
//@ launch filter<<<1024, 256>>>(out, in, taps, 262144, 129)
