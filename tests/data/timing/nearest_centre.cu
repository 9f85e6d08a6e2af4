// The nearest of 64 centres in eight dimensions, which a block keeps in shared memory.
__global__ void assign(int* out, const float* points, const float* centres, int count) {
    __shared__ float kept[64][8];
    for (int k = threadIdx.x; k < 512; k += 256) kept[k / 8][k % 8] = centres[k];
    __syncthreads();
    int i = blockIdx.x * 256 + threadIdx.x, nearest = 0;
    float point[8], least = 1e30f;
    for (int d = 0; d < 8; ++d) point[d] = points[d * count + i];
    for (int k = 0; k < 64; ++k) {
        float sum = 0;
        for (int d = 0; d < 8; ++d) sum += (point[d] - kept[k][d]) * (point[d] - kept[k][d]);
        if (sum < least) least = sum, nearest = k;
    }
    out[i] = nearest;
}
//@ buffer float points[8 * 786432]
//@ buffer float centres[512]
//@ buffer int out[786432]
//@ launch assign<<<3072, 256>>>(out, points, centres, 786432)
