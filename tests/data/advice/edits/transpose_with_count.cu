// A kernel that is run in two halves would count twice.
__global__ void tr(float* o, const float* a, int* bad, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) { float v = a[y * w + x]; if (v > 0.5f && w == 70) atomicAdd(bad, 1); o[x * h + y] = v; }
}
//@ block 32,8
// Real launch: tr<<<dim3(3, 6), dim3(32, 8)>>>(z, x, whole, 70, 45)
