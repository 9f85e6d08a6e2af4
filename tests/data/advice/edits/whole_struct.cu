// A struct of 16 bytes is moved in four pieces.
typedef struct { float x, y, z, w; } Vec;
__global__ void k(Vec* o, const Vec* a, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) { Vec v = a[i]; v.x += v.w; o[i] = v; } }
int main() { Vec *a, *o; cudaMalloc(&a, 1 << 16); cudaMalloc(&o, 1 << 16); k<<<4, 256>>>(o, a, 1000); }
// Real launch: k<<<4, 256>>>(z, x, 1000)
