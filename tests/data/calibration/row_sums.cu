// A thread sums a row of its own, so each of its lines must stay in L1 for 32 reads.
//@ param ROWS = 16384 in 256..524288
//@ param COLUMNS = 256 in 8..4096
__global__ void sums(float* out, const float* in) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < COLUMNS; ++k) sum += in[row * COLUMNS + k];
    out[row] = sum;
}
//@ buffer float in[ROWS * COLUMNS]
//@ buffer float out[ROWS]
//@ launch sums<<<ROWS / 256, 256>>>(out, in)
