// The edges of a picture of bytes.
__global__ void edges(unsigned char* out, const unsigned char* in, int width, int height) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    const unsigned char* p = in + y * width + x;
    int across = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
    int down = p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] - p[1 - width];
    out[y * width + x] = min(255, abs(across) + abs(down));
}
//@ buffer unsigned char in[3072 * 2048]
//@ buffer unsigned char out[3072 * 2048]
//@ launch edges<<<dim3(192, 128), dim3(16, 16)>>>(out, in, 3072, 2048)
