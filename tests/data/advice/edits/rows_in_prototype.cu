// The length of a row stands in a prototype too.
__device__ float at(float m[][32], int r, int c);
__global__ void k(float* o, const float* a) {
    __shared__ float t[32][32];
    t[threadIdx.y][threadIdx.x] = a[threadIdx.y * 32 + threadIdx.x]; __syncthreads();
    o[threadIdx.y * 32 + threadIdx.x] = at(t, threadIdx.x, threadIdx.y);
}
__device__ float at(float m[][32], int r, int c) { return m[r][c]; }
// Real launch: k<<<1, dim3(32, 32)>>>(z, x)
