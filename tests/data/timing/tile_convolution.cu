// A 7 x 7 filter over a shared tile, with its weights in constant memory.
__constant__ float weights[7][7];
__global__ void convolve(float* out, const float* in, int width) {
    __shared__ float tile[22][38];
    for (int y = threadIdx.y; y < 22; y += 16)
        for (int x = threadIdx.x; x < 38; x += 32) tile[y][x] = in[(blockIdx.y * 16 + y) * width + blockIdx.x * 32 + x];
    __syncthreads();
    float sum = 0;
    for (int y = 0; y < 7; ++y)
        for (int x = 0; x < 7; ++x) sum += weights[y][x] * tile[threadIdx.y + y][threadIdx.x + x];
    out[(blockIdx.y * 16 + threadIdx.y) * width + blockIdx.x * 32 + threadIdx.x] = sum;
}
//@ buffer float in[2080 * 2054]
//@ buffer float out[2080 * 2054]
//@ launch convolve<<<dim3(64, 128), dim3(32, 16)>>>(out, in, 2080)
