// A product whose three sizes may differ.
__global__ void mm(float* C, const float* A, const float* B, int M, int N, int K) {
    int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= M || c >= N) return;
    float s = 0;
    for (int k = 0; k < K; k++) { s += A[r * K + k] * B[k * N + c]; }
    C[r * N + c] = 2 * s + C[r * N + c];
}
//@ block 16,16
// Real launch: mm<<<dim3(3, 5), dim3(16, 16)>>>(z, x, y, 70, 45, 37)
