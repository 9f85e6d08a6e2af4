// A warp takes each row's product with a vector.
__global__ void apply(float* out, const float* matrix, const float* vector, int columns) {
    int row = blockIdx.x * 8 + threadIdx.x / 32;
    float sum = 0;
    for (int x = threadIdx.x % 32; x < columns; x += 32) sum += matrix[row * columns + x] * vector[x];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(0xffffffff, sum, gap);
    if (threadIdx.x % 32 == 0) out[row] = sum;
}
//@ buffer float matrix[8192 * 4096]
//@ buffer float vector[4096]
//@ buffer float out[8192]
//@ launch apply<<<1024, 256>>>(out, matrix, vector, 4096)
