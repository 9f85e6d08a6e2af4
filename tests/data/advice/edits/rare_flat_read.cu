// The tile is read as one flat run, but only at one size.
__global__ void k(float* o, const float* a, int n, bool raw) {
    __shared__ float t[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    t[y][x] = a[y * n + x];
    __syncthreads();
    if (n == 48) { const float* p = &t[0][0]; o[y * n + x] = p[x * 32 + y]; }
    else o[y * n + x] = t[x][y];
}
// Real launch: k<<<1, dim3(32, 32)>>>(z, x, 48, true)
