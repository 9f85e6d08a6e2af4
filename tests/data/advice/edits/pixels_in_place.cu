// Each thread reads and writes its four neighbouring elements.
__global__ void k(float* p, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int o = i * 4;
    p[o] = 1 - p[o];
    p[o + 1] *= p[o];
    p[o + 2] += 3;
    p[o + 3] = p[o + 1];
}
int main() { float *a; cudaMalloc(&a, 1 << 16); k<<<4, 256>>>(a, 1000); }
// Real launch: k<<<4, 256>>>(x, 1000)
