// The distances between pairs are counted in shared bins.
__global__ void count(int* out, const float* places, int others) {
    __shared__ int bins[128];
    bins[threadIdx.x] = 0;
    __syncthreads();
    float own = places[blockIdx.x * 128 + threadIdx.x];
    for (int k = 0; k < others; ++k) atomicAdd(&bins[(int)fabsf(own - places[k])], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
//@ buffer float places[131072] = i * 37 % 1270 * 0.1
//@ buffer int out[128]
//@ launch count<<<1024, 128>>>(out, places, 128)
