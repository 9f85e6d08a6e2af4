// Dynamic programming down a grid, a row after each barrier.
__global__ void descend(int* out, const int* wall, int width, int rows) {
    __shared__ int before[256], after[256];
    int t = threadIdx.x, x = blockIdx.x * 256 + t;
    before[t] = 0;
    __syncthreads();
    for (int row = 0; row < rows; ++row) {
        after[t] = min(before[t], min(before[max(t - 1, 0)], before[min(t + 1, 255)])) + wall[row * width + x];
        __syncthreads();
        before[t] = after[t];
        __syncthreads();
    }
    out[x] = before[t];
}
//@ buffer int wall[48 * 102400]
//@ buffer int out[102400]
//@ launch descend<<<400, 256>>>(out, wall, 102400, 48)
