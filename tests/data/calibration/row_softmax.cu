// A block reads its row three times. The rows of all resident blocks compete for L1.
//@ param COLUMNS = 4096 in 256..32768
__global__ void normalise(float* out, const float* in) {
    const float* row = in + blockIdx.x * COLUMNS;
    float top = 0.0f, sum = 1.0f;
    for (int k = threadIdx.x; k < COLUMNS; k += 256) top = fmaxf(top, row[k]);
    __syncthreads();
    for (int k = threadIdx.x; k < COLUMNS; k += 256) sum += row[k] - top;
    __syncthreads();
    for (int k = threadIdx.x; k < COLUMNS; k += 256) out[blockIdx.x * COLUMNS + k] = row[k] * sum;
}
//@ buffer float in[1056 * COLUMNS]
//@ buffer float out[1056 * COLUMNS]
//@ launch normalise<<<1056, 256>>>(out, in)
