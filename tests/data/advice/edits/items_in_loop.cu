// Each thread takes eight neighbouring elements in a loop.
#define ITEMS 8
__global__ void k(float* o, const float* a) {
    int base = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
    #pragma unroll
    for (int j = 0; j < ITEMS; ++j)
        o[base + j] = a[base + j] * j;
}
int main() { float *a, *o; cudaMalloc(&a, 1 << 16); cudaMalloc(&o, 1 << 16); k<<<4, 256>>>(o, a); }
// Real launch: k<<<4, 256>>>(z, x)
