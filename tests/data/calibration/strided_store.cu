// Stores with STRIDE words between lanes, up to more than L2 holds.
//@ param STRIDE = 1 in 1..64
//@ param N = 1048576 in 256..16777216
__global__ void fill(float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i * STRIDE] = i;
}
//@ buffer float out[N * STRIDE]
//@ launch fill<<<N / 256, 256>>>(out)
