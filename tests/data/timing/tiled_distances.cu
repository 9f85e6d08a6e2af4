// The distances between all pairs of points of 64 dimensions.
__global__ void distances(float* out, const float* points, int count) {
    __shared__ float rows[16][65], columns[16][65];
    int tx = threadIdx.x, ty = threadIdx.y;
    for (int d = tx; d < 64; d += 16) {
        rows[ty][d] = points[(blockIdx.y * 16 + ty) * 64 + d];
        columns[ty][d] = points[(blockIdx.x * 16 + ty) * 64 + d];
    }
    __syncthreads();
    float sum = 0;
    for (int d = 0; d < 64; ++d) sum += fabsf(rows[ty][d] - columns[tx][d]);
    out[(blockIdx.y * 16 + ty) * count + blockIdx.x * 16 + tx] = sum;
}
//@ buffer float points[1280 * 64]
//@ buffer float out[1280 * 1280]
//@ launch distances<<<dim3(80, 80), dim3(16, 16)>>>(out, points, 1280)
