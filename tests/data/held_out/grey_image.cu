// Three bytes a pixel in, one out.
__global__ void grey(unsigned char* out, const unsigned char* rgb, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int i = y * width + x;
    out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
//@ buffer unsigned char rgb[3 * 1920 * 1080]
//@ buffer unsigned char out[1920 * 1080]
//@ launch grey<<<dim3(120, 68), dim3(16, 16)>>>(out, rgb, 1920, 1080)
