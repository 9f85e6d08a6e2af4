// Do stores push a table out of L1? KB kilobytes are written between its two reads.
//@ param KB = 512 in 1..1024
__global__ void overwrite(float* out, const float* table) {
    float sum = 0.0f;
    for (int pass = 0; pass < 2; ++pass) {
        for (int i = threadIdx.x; i < 16384; i += 256) sum += table[i];
        __syncthreads();
        for (int i = threadIdx.x; i < KB * 256; i += 256) out[i] = sum;
        __syncthreads();
    }
}
//@ buffer float table[16384]
//@ buffer float out[KB * 256]
//@ launch overwrite<<<1, 256>>>(out, table)
