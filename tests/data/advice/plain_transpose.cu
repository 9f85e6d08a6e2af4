// A transpose whose threads store down columns or, with GATHER, load down them.
#define N 64
#define ROWS 8
#define GATHER 0

__global__ void transpose(float* out, const float* in, int n) {
    // This thread's element.
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    float value = in[GATHER ? x * n + y : y * n + x];
    out[GATHER ? y * n + x : x * n + y] = 2 * value;
}

//@ buffer float in[N * N]
//@ buffer float out[N * N]
//@ launch transpose<<<dim3((N + 31) / 32, (N + ROWS - 1) / ROWS), dim3(32, ROWS)>>>(out, in, N)
