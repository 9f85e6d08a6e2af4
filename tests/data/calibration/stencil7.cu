// A seven-point stencil. With MARCH = 1 a thread walks along z, and otherwise each plane has its own blocks.
//@ param MARCH = 0 in 0..1
#define SIDE 256
#define PLANES 64
__global__ void relax(float* out, const float* in) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    for (int z = blockIdx.z; z < PLANES; z += gridDim.z) {
        int i = ((z + 1) * SIDE + y) * SIDE + x;
        out[i] = in[i] + in[i - 1] + in[i + 1] + in[i - SIDE] + in[i + SIDE] + in[i - SIDE * SIDE] + in[i + SIDE * SIDE];
    }
}
//@ buffer float in[256 * 256 * 66]
//@ buffer float out[256 * 256 * 66]
//@ launch relax<<<dim3(8, 64, MARCH ? 1 : 64), dim3(32, 4)>>>(out, in)
