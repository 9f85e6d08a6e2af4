// Long enough that its SMs run on several threads, which share filled pages, patterns and warnings.
//@ buffer int at[1 << 16] = i * 33 % (1 << 16)
//@ buffer float in[1 << 16]
//@ launch gather<<<1024, 256>>>(in, at)

__global__ void gather(float* in, const int* at) {
    __shared__ float tile[256];
    const int i = (blockIdx.x * blockDim.x + threadIdx.x) % (1 << 16);
    for (int k = 0; k < 2; ++k) {
        tile[threadIdx.x] = in[at[i] / 32 + k];
        __syncthreads();
        in[i] = tile[255 - threadIdx.x];
        __syncthreads();
    }
}
