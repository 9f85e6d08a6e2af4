// Each block eliminates in a matrix of 32 x 32.
__global__ void eliminate(float* all) {
    __shared__ float m[32][33];
    int x = threadIdx.x, y = threadIdx.y;
    m[y][x] = all[blockIdx.x * 1024 + y * 32 + x];
    for (int k = 0; k < 31; ++k) {
        __syncthreads();
        if (y > k && x > k) m[y][x] -= m[y][k] * m[k][x];
    }
    all[blockIdx.x * 1024 + y * 32 + x] = m[y][x];
}
//@ buffer float all[1500 * 1024]
//@ launch eliminate<<<1500, dim3(32, 32)>>>(all)
