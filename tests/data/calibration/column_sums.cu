// A thread sums a column: coalesced, but with few warps to hide the latency.
//@ param ROWS = 1024 in 8..4096
//@ param COLUMNS = 4096 in 256..65536
__global__ void sums(float* out, const float* in) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < ROWS; ++k) sum += in[k * COLUMNS + column];
    out[column] = sum;
}
//@ buffer float in[ROWS * COLUMNS]
//@ buffer float out[COLUMNS]
//@ launch sums<<<COLUMNS / 128, 128>>>(out, in)
