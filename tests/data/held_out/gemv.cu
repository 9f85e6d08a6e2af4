// A matrix times a vector, with a thread or a warp to each row.
//@ param WARP_PER_ROW = 0 in 0..1
//@ param COLUMNS = 512 in 32..4096
__global__ void gemv(float* y, const float* a, const float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int row = WARP_PER_ROW ? i / 32 : i;
    float sum = 0.0f;
    for (int k = WARP_PER_ROW ? i % 32 : 0; k < COLUMNS; k += WARP_PER_ROW ? 32 : 1) sum += a[row * COLUMNS + k] * x[k];
    if (WARP_PER_ROW)
        for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(0xffffffffu, sum, gap);
    if (!WARP_PER_ROW || i % 32 == 0) y[row] = sum;
}
//@ buffer float a[8192 * COLUMNS]
//@ buffer float x[COLUMNS]
//@ buffer float y[8192]
//@ launch gemv<<<WARP_PER_ROW ? 2048 : 64, 128>>>(y, a, x)
