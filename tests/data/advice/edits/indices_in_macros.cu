// The thread's index comes through macros and a helper.
#define TX threadIdx.x
#define TY threadIdx.y
__device__ __forceinline__ int myRow() { return blockIdx.x * blockDim.x + TX; }
__global__ void k(float* a, int h, int w)
{
    int r = myRow(), c = blockIdx.y * blockDim.y + TY;
    if (r >= h || c >= w) return;
    a[r * w + c] = fmaxf(a[r * w + c], 0.0f) + r;
}
// Real launch: k<<<dim3(14, 7), dim3(5, 7)>>>(x, 70, 45)
