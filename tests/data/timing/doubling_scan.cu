// A prefix sum that doubles its reach in each step.
__global__ void scan(float* out, const float* in) {
    __shared__ float sums[1024];
    int t = threadIdx.x, i = blockIdx.x * 1024 + t;
    sums[t] = in[i];
    for (int reach = 1; reach < blockDim.x; reach *= 2) {
        __syncthreads();
        float earlier = t >= reach ? sums[t - reach] : 0;
        __syncthreads();
        sums[t] += earlier;
    }
    out[i] = sums[t];
}
//@ buffer float in[3000 * 1024]
//@ buffer float out[3000 * 1024]
//@ launch scan<<<3000, 1024>>>(out, in)
