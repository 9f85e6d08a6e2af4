// The block comes from the command line.
__global__ void mm(float* C, const float* A, const float* B, int n) {
    int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
    if (r < n && c < n) { float s = 0; for (int k = 0; k < n; k++) s += A[r * n + k] * B[k * n + c]; C[r * n + c] = s; }
}
int main(int argc, char** argv) { int t = argc > 1 ? atoi(argv[1]) : 16; float *A, *B, *C; cudaMalloc(&A, 1 << 16); cudaMalloc(&B, 1 << 16); cudaMalloc(&C, 1 << 16);
  mm<<<dim3(64 / t, 64 / t), dim3(t, t)>>>(C, A, B, 64); }
// Real launch: mm<<<dim3(8, 8), dim3(8, 8)>>>(z, x, y, 64)
