// The largest of each 2 x 2 pixels.
__global__ void pool(float* out, const float* in, int width) {
    int x = blockIdx.x * 256 + threadIdx.x, y = blockIdx.y;
    const float* corner = in + 2 * y * width + 2 * x;
    out[y * width / 2 + x] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[width], corner[width + 1]));
}
//@ buffer float in[6144 * 4096]
//@ buffer float out[3072 * 2048]
//@ launch pool<<<dim3(12, 2048), 256>>>(out, in, 6144)
