// Each warp sums by shuffles, and adds once.
__global__ void total(float* sum, const float* in) {
    float value = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int gap = 16; gap > 0; gap >>= 1) value += __shfl_down_sync(~0u, value, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(sum, value);
}
//@ buffer float in[1048576] = 1
//@ buffer float sum[1]
//@ launch total<<<4096, 256>>>(sum, in)
