// A picture of doubles is turned through a tile without padding.
__global__ void turn(double* out, const double* in, int n) {
    __shared__ double tile[32][32];
    for (int y = threadIdx.y; y < 32; y += 8) tile[y][threadIdx.x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(n - 1 - blockIdx.x * 32 - y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}
//@ buffer double in[1920 * 1920]
//@ buffer double out[1920 * 1920]
//@ launch turn<<<dim3(60, 60), dim3(32, 8)>>>(out, in, 1920)
