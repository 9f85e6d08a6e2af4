// Each block counts in shared memory, and adds once.
__global__ void count(int* total, const float* in, float limit) {
    __shared__ int own;
    if (threadIdx.x == 0) own = 0;
    __syncthreads();
    if (in[blockIdx.x * blockDim.x + threadIdx.x] > limit) atomicAdd(&own, 1);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(total, own);
}
//@ buffer float in[6291456] = i * 13 % 10
//@ buffer int total[1]
//@ launch count<<<24576, 256>>>(total, in, 4.5f)
