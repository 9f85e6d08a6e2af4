// A transpose whose block is not given.
__global__ void tr(float* o, const float* a, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) o[x * h + y] = a[y * w + x];
}
// Real launch: tr<<<dim3(14, 7), dim3(5, 7)>>>(z, x, 70, 45)
