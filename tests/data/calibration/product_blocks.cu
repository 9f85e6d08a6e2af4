// A plain matrix product in several waves of blocks. Which blocks share an SM decides the L1 hits.
//@ param N = 512 in 64..2048
//@ param DEPTH = 128 in 16..2048
//@ param BX = 16 in 8..128
//@ param BY = 16 in 1..32
__global__ void product(float* c, const float* a, const float* b) {
    int col = blockIdx.x * BX + threadIdx.x, row = blockIdx.y * BY + threadIdx.y;
    float sum = 0.0f;
    for (int k = 0; k < DEPTH; ++k) sum += a[row * DEPTH + k] * b[k * N + col];
    c[row * N + col] = sum;
}
//@ buffer float a[N * DEPTH]
//@ buffer float b[DEPTH * N]
//@ buffer float c[N * N]
//@ launch product<<<dim3(N / BX, N / BY), dim3(BX, BY)>>>(c, a, b)
