// One helper indexes a shared array for one kernel, and a global one for another.
__device__ float sumRow(const float* p, int r) { float s = 0; for (int j = 0; j < 32; ++j) s += p[r * 32 + (j * 5) % 32] * j; return s; }
__global__ void viaShared(float* o, const float* a) {
    __shared__ float s[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) s[i] = a[i];
    __syncthreads();
    o[threadIdx.x] = sumRow(s, threadIdx.x % 32);
}
__global__ void direct(float* o, const float* a) { o[threadIdx.x] = sumRow(a, threadIdx.x); }
// Real launch: direct<<<1, 64>>>(z, x)
