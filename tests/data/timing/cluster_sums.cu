// Points add themselves to shared sums, which each block then adds to the global ones.
__global__ void gather(float* sums, const float* points, const int* label, int count) {
    __shared__ float own[32 * 4];
    if (threadIdx.x < 128) own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        for (int d = 0; d < 4; ++d) atomicAdd(&own[label[i] * 4 + d], points[d * count + i]);
    __syncthreads();
    if (threadIdx.x < 128) atomicAdd(&sums[threadIdx.x], own[threadIdx.x]);
}
//@ buffer float points[4 * 524288] = 1 + i % 5
//@ buffer int label[524288] = i * i % 1021 % 32
//@ buffer float sums[128]
//@ launch gather<<<528, 256>>>(sums, points, label, 524288)
