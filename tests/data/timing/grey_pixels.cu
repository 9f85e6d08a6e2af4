// Three bytes of each pixel become one.
__global__ void grey(unsigned char* out, const unsigned char* in, int width, int height) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < width && y < height) {
        int at = y * width + x;
        out[at] = 0.21f * in[3 * at] + 0.71f * in[3 * at + 1] + 0.07f * in[3 * at + 2];
    }
}
//@ buffer unsigned char in[3 * 3840 * 2160]
//@ buffer unsigned char out[3840 * 2160]
//@ launch grey<<<dim3(120, 135), dim3(32, 16)>>>(out, in, 3840, 2160)
