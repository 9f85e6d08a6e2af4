// Loops in which a row of threads, and a column, load the same values.
#define N 64
#define ROWS 16
#define KERNEL product

__global__ void product(const float* a, const float* b, float* c, int n) {
    // This thread's element.
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && column < n) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
            sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }
}

__global__ void distances(const float* a, const float* b, float* c, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y; // This thread's element.
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;
    if (column >= n) return;
    float sum = c[row * n + column];
#pragma unroll 4
    for (int k = 0; k < n; k++) {
        float gap = a[row * n + k] - b[k * n + column];
        sum += gap * gap + k;
    }
    c[row * n + column] = sum;
}

__global__ void cut(const float* a, const float* b, float* c, int n) {
    // This thread's element.
    int row = blockIdx.y * 16 + threadIdx.x / 16;
    int column = blockIdx.x * 16 + threadIdx.x % 16;
    if (row < n && column < n) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
            sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }
}

#define WIDTH (ROWS == 1 ? 256 : 16)
#define HEIGHT (ROWS == 1 ? 16 : ROWS)
//@ buffer float a[N * N]
//@ buffer float b[N * N]
//@ buffer float c[N * N]
//@ launch KERNEL<<<dim3((N + 15) / 16, (N + HEIGHT - 1) / HEIGHT), dim3(WIDTH, ROWS)>>>(a, b, c, N)
