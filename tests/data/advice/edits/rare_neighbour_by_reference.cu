// A helper reaches from one element to the next, but only in one mode.
__device__ void pairSum(float& x, float* o) { *o = x + (&x)[1]; }
__global__ void k(float* o, const float* a, int mode) {
    __shared__ float t[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    t[x][y] = a[y * 32 + x]; __syncthreads();
    if (mode == 77 && x < 31) pairSum(t[x][y], o + y * 32 + x); else o[y * 32 + x] = t[x][y];
}
// Real launch: k<<<1, dim3(32, 32)>>>(z, x, 77)
