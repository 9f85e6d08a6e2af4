// Each thread counts its values in a local array, then reports one bin.
//@ param BINS = 16 in 4..256
__global__ void tally(int* out, const int* values, int pick) {
    int bins[BINS];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (int k = 0; k < BINS; ++k) bins[k] = 0;
#pragma unroll 1
    for (int k = 0; k < 16; ++k) bins[values[k * 67584 + i] % BINS] += 1;
    out[i] = bins[pick];
}
//@ buffer int values[16 * 67584] = (i * i * 193 + i * 12289) % 1000003
//@ buffer int out[67584]
//@ launch tally<<<528, 128>>>(out, values, 3)
