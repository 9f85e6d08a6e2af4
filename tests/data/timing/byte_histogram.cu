// Each block counts bytes in shared memory, and then adds its counts to the total.
__global__ void count(unsigned* totals, const unsigned char* bytes, int each) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < each; ++k) atomicAdd(&bins[bytes[(blockIdx.x * each + k) * 256 + threadIdx.x]], 1);
    __syncthreads();
    atomicAdd(&totals[threadIdx.x], bins[threadIdx.x]);
}
//@ buffer unsigned char bytes[2048 * 32 * 256] = i * i / 3 % 251
//@ buffer unsigned totals[256]
//@ launch count<<<2048, 256>>>(totals, bytes, 32)
