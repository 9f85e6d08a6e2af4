// Each 8 x 8 block is multiplied by a matrix from both sides.
__global__ void transform(float* out, const float* in, const float* basis, int width) {
    __shared__ float block[8][8], half[8][8], c[8][8];
    int x = threadIdx.x, y = threadIdx.y, at = (blockIdx.y * 8 + y) * width + blockIdx.x * 8 + x;
    block[y][x] = in[at];
    c[y][x] = basis[y * 8 + x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; ++k) sum += c[y][k] * block[k][x];
    half[y][x] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 8; ++k) sum += half[y][k] * c[x][k];
    out[at] = sum;
}
//@ buffer float in[1600 * 1600]
//@ buffer float out[1600 * 1600]
//@ buffer float basis[64]
//@ launch transform<<<dim3(200, 200), dim3(8, 8)>>>(out, in, basis, 1600)
