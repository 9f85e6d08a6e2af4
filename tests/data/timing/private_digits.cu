// Digits are counted in sixteen shared bins.
__global__ void digits(unsigned* out, const unsigned* keys, int length) {
    __shared__ unsigned bins[16];
    if (threadIdx.x < 16) bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) atomicAdd(&bins[keys[i] >> 4 & 15], 1);
    __syncthreads();
    if (threadIdx.x < 16) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
//@ buffer unsigned keys[8000000] = i * 40503 % 65521
//@ buffer unsigned out[16]
//@ launch digits<<<1024, 256>>>(out, keys, 8000000)
