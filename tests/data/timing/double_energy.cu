// Each thread sums twelve doubles, and adds once.
__global__ void energy(double* total, const double* speeds, int threads) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int k = 0; k < 12; ++k) sum += speeds[k * threads + i] * speeds[k * threads + i];
    atomicAdd(total, 0.5 * sum);
}
//@ buffer double speeds[12 * 32768] = 1
//@ buffer double total[1]
//@ launch energy<<<128, 256>>>(total, speeds, 32768)
