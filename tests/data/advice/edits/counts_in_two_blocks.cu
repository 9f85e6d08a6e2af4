// The second launch has more threads than the first has columns for.
__global__ void k(int* o, const int* in, int n) {
    int h[8] = {0};
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = t; i < n; i += gridDim.x * blockDim.x) h[in[i] & 7]++;
    int s = 0; for (int j = 0; j < 8; ++j) s = s * 3 + h[(j + t) % 8];
    o[t] = s;
}
int main() { int *a, *o; cudaMalloc(&a, 1 << 16); cudaMalloc(&o, 1 << 16); k<<<16, 64>>>(o, a, 4096); k<<<1, 256>>>(o, a, 64); }
// Real launch: k<<<1, 256>>>(whole, whole + 8192, 64)
