// Each output pixel reads the nearest input pixel along a line of the given slope, in 256ths.
//@ param SLOPE = 32 in 0..256
__global__ void rotate(float* out, const float* in) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    int u = (x * 256 - y * SLOPE + 2048 * 256) / 256 % 2048, v = (x * SLOPE + y * 256) / 256 % 2048;
    out[y * 2048 + x] = in[v * 2048 + u];
}
//@ buffer float in[2048 * 2048]
//@ buffer float out[2048 * 2048]
//@ launch rotate<<<dim3(128, 128), dim3(16, 16)>>>(out, in)
