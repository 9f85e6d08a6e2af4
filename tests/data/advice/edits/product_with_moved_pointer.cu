// Only the threads that are in range move the pointer, so no other may fetch for them.
__global__ void mm(float* C, const float* A, const float* B, int M, int N, int K) {
    int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
    if (r < M && c < N) {
        A += r * K;
        float s = 0;
        for (int k = 0; k < K; k++) s += A[k] * B[k * N + c];
        C[r * N + c] = s;
    }
}
//@ block 16,16
// Half of a tiling is slower at a real size, and is offered only for so small a launch.
//@ grid 2,2
// Real launch: mm<<<dim3(3, 5), dim3(16, 16)>>>(z, x, y, 70, 45, 37)
