// A row and a column are cut from the index within a block.
#define BS 32
__global__ void k(float* o, const float* a, int m, int n) {
    const int r = blockIdx.x * BS + (threadIdx.x % BS);
    const int c = blockIdx.y * BS + (threadIdx.x / BS);
    if (r < m && c < n) o[r * n + c] = a[r * n + c] * c;
}
//@ block 1024
// Real launch: k<<<dim3(3, 2), 1024>>>(z, x, 70, 45)
