// The second launch passes a pointer that no float4 can be loaded from.
__global__ void k(float* o, const float* p, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) o[i] = p[4 * i] + 2 * p[4 * i + 1] + 3 * p[4 * i + 2] * p[4 * i + 3];
}
int main() { float *a, *o; cudaMalloc(&a, 1 << 16); cudaMalloc(&o, 1 << 16); k<<<4, 256>>>(o, a, 1000); k<<<4, 256>>>(o, a + 1, 1000); }
// Real launch: k<<<4, 256>>>(z, x + 1, 1000)
