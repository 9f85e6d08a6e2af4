// Sums of absolute differences over windows of 6 x 6, at twelve shifts.
__global__ void match(int* out, const int* left, const int* right, int width) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, best = 0, least = 1 << 30;
    for (int shift = 0; shift < 12; ++shift) {
        int sum = 0;
        for (int v = 0; v < 6; ++v)
            for (int u = 0; u < 6; ++u) sum += abs(left[(y + v) * width + x + u] - right[(y + v) * width + x + u + shift]);
        if (sum < least) least = sum, best = shift;
    }
    out[y * width + x] = best;
}
//@ buffer int left[672 * 488]
//@ buffer int right[672 * 488]
//@ buffer int out[672 * 488]
//@ launch match<<<dim3(20, 60), dim3(32, 8)>>>(out, left, right, 672)
