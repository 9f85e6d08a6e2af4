// Dynamic shared memory, cut up by pointers.
__global__ void sums(int* out, const int* in) {
    extern __shared__ int memory[];
    int* data = memory + 64;
#pragma unroll 1
    for (int i = threadIdx.x; i < 1024; i += 64) data[i] = in[i];
    __syncthreads();
    const int* mine = &data[threadIdx.x * 16];
    int sum = 0;
    for (int k = 0; k < 16; ++k) sum += mine[k] * (k + 1);
    memory[threadIdx.x] = sum;
    __syncthreads();
    out[threadIdx.x] = memory[63 - threadIdx.x];
}
//@ buffer int in[1024] = 1
//@ buffer int out[64]
//@ launch sums<<<1, 64, 1088 * sizeof(int)>>>(out, in)
