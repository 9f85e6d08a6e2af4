// A square filter straight from global memory.
//@ param RADIUS = 2 in 1..8
//@ param BX = 16 in 4..128
//@ param BY = 16 in 1..32
#define SIDE 1024
#define WIDTH (2 * RADIUS + 1)
__global__ void blur(float* out, const float* in, const float* weights) {
    int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
    float sum = 0.0f;
    for (int dy = 0; dy < WIDTH; ++dy)
        for (int dx = 0; dx < WIDTH; ++dx)
            sum += weights[dy * WIDTH + dx] * in[(y + dy) * (SIDE + 2 * RADIUS) + x + dx];
    out[y * SIDE + x] = sum;
}
//@ buffer float in[(1024 + 2 * RADIUS) * (1024 + 2 * RADIUS)]
//@ buffer float weights[289]
//@ buffer float out[1024 * 1024]
//@ launch blur<<<dim3(1024 / BX, 1024 / BY), dim3(BX, BY)>>>(out, in, weights)
