// Products of many matrices of 24 x 24.
__global__ void products(float* c, const float* a, const float* b) {
    __shared__ float left[24][24], right[24][24];
    int x = threadIdx.x, y = threadIdx.y, at = blockIdx.x * 576 + y * 24 + x;
    left[y][x] = a[at];
    right[y][x] = b[at];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 24; ++k) sum += left[y][k] * right[k][x];
    c[at] = sum;
}
//@ buffer float a[6000 * 576]
//@ buffer float b[6000 * 576]
//@ buffer float c[6000 * 576]
//@ launch products<<<6000, dim3(24, 24)>>>(c, a, b)
