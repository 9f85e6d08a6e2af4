// A block adds up sixteen rows of a table, chosen by index.
//@ param ROWS = 1000 in 16..1000000
__global__ void bag(float* out, const float* table, const int* ids) {
    float sum = 0.0f;
    for (int k = 0; k < 16; ++k) sum += table[ids[blockIdx.x * 16 + k] * 128 + threadIdx.x];
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}
//@ buffer float table[ROWS * 128]
//@ buffer int ids[8192 * 16] = (i * i * 6151 + i * 786433) % 999999937 % ROWS
//@ buffer float out[8192 * 128]
//@ launch bag<<<8192, 128>>>(out, table, ids)
