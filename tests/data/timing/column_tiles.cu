// A matrix product in which each thread makes eight results of one column.
__global__ void product(float* c, const float* a, const float* b, int n) {
    __shared__ float left[64 * 8], right[8 * 64];
    int column = threadIdx.x % 64, row = threadIdx.x / 64;
    a += blockIdx.y * 64 * n, b += blockIdx.x * 64, c += blockIdx.y * 64 * n + blockIdx.x * 64;
    float sums[8] = {};
    for (int start = 0; start < n; start += 8) {
        left[threadIdx.x] = a[threadIdx.x / 8 * n + threadIdx.x % 8];
        right[threadIdx.x] = b[row * n + column];
        __syncthreads();
        a += 8, b += 8 * n;
        for (int k = 0; k < 8; ++k) {
            float shared = right[k * 64 + column];
            for (int r = 0; r < 8; ++r) sums[r] += left[(row * 8 + r) * 8 + k] * shared;
        }
        __syncthreads();
    }
    for (int r = 0; r < 8; ++r) c[(row * 8 + r) * n + column] = sums[r];
}
//@ buffer float a[768 * 768]
//@ buffer float b[768 * 768]
//@ buffer float c[768 * 768]
//@ launch product<<<dim3(12, 12), 512>>>(c, a, b, 768)
