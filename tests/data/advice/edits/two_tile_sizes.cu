// The rows of the second instance have no room for an XOR.
template <int T> __global__ void tr(float* o, const float* a, int n) {
    __shared__ float t[T][T];
    int x = blockIdx.x * T + threadIdx.x, y = blockIdx.y * T + threadIdx.y;
    t[threadIdx.y][threadIdx.x] = a[y * n + x];
    __syncthreads();
    x = blockIdx.y * T + threadIdx.x; y = blockIdx.x * T + threadIdx.y;
    o[y * n + x] = t[threadIdx.x][threadIdx.y];
}
int main() { float *a, *o; cudaMalloc(&a, 96 * 96 * 4); cudaMalloc(&o, 96 * 96 * 4);
  tr<32><<<dim3(3, 3), dim3(32, 32)>>>(o, a, 96); tr<12><<<dim3(8, 8), dim3(12, 12)>>>(o, a, 96); }
// Real launch: tr<12><<<dim3(8, 8), dim3(12, 12)>>>(z, x, 96)
