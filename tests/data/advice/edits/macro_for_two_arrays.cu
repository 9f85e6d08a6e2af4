// One macro indexes a different array in each kernel.
#define S(r, c) buf[(r) * 32 + (c)]
__global__ void one(float* o, const float* a) {
    __shared__ float buf[32 * 32];
    S(threadIdx.y, threadIdx.x) = a[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    o[threadIdx.y * 32 + threadIdx.x] = S(threadIdx.x, threadIdx.y);
}
__global__ void two(float* o, const float* buf) { o[threadIdx.x] = S(threadIdx.x, 1); }
// Real launch: two<<<1, 32>>>(z, x)
