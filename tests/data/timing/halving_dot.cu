// A dot product by a tree that halves.
__global__ void dot(float* out, const float* a, const float* b) {
    __shared__ float parts[128];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    parts[t] = a[i] * b[i];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half >>= 1) {
        if (t < half) parts[t] += parts[t + half];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = parts[0];
}
//@ buffer float a[30000 * 128]
//@ buffer float b[30000 * 128]
//@ buffer float out[30000]
//@ launch dot<<<30000, 128>>>(out, a, b)
