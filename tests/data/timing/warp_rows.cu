// A warp to each row of a sparse matrix.
__global__ void multiply(float* y, const int* start, const int* column, const float* value, const float* x) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int k = start[row] + lane; k < start[row + 1]; k += 32) sum += value[k] * x[column[k]];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
    if (lane == 0) y[row] = sum;
}
//@ buffer int start[60001] = 50 * i + i * 11 % 31
//@ buffer int column[50 * 60002] = (i / 50 + i % 50 * 3) % 60000
//@ buffer float value[50 * 60002]
//@ buffer float x[60000]
//@ buffer float y[60000]
//@ launch multiply<<<7500, 256>>>(y, start, column, value, x)
