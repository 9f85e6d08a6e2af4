// Nine populations move to their neighbouring cells.
#define CELLS (1024 * 1024)
__global__ void stream(float* out, const float* in) {
    int x = blockIdx.x * 128 + threadIdx.x, y = blockIdx.y;
    for (int q = 0; q < 9; ++q)
        out[q * CELLS + (y + q / 3 + 1023) % 1024 * 1024 + (x + q % 3 + 1023) % 1024] = in[q * CELLS + y * 1024 + x];
}
//@ buffer float in[9 * CELLS]
//@ buffer float out[9 * CELLS]
//@ launch stream<<<dim3(8, 1024), 128>>>(out, in)
