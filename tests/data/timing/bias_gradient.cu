// Every element adds itself to its column's total.
__global__ void gather(float* totals, const float* in, int columns) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&totals[i % columns], in[i]);
}
//@ buffer float in[4096 * 1024] = 1
//@ buffer float totals[1024]
//@ launch gather<<<16384, 256>>>(totals, in, 1024)
