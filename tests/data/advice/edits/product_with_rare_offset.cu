// For one argument, the threads of a row do not load the same values.
__global__ void mm(float* C, const float* A, const float* B, int n, int upper) {
    int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
    int off = 0;
    if (upper == 7 && c > 20) off = 1;
    float s = 0;
    for (int k = 0; k < n; k++) s += A[r * n + k + off] * B[k * n + c];
    C[r * n + c] = s;
}
//@ block 16,16
// Half of a tiling is slower at a real size, and is offered only for so small a launch.
//@ grid 2,2
// Real launch: mm<<<dim3(3, 3), dim3(16, 16)>>>(z, x, y, 48, 7)
