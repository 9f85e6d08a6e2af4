// A Julia set.
__global__ void julia(int* out, int width, int limit) {
    int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y, steps = 0;
    float x = 3.0f * px / width - 1.5f, y = 3.0f * py / width - 1.5f;
    while (steps < limit && x * x + y * y < 4) {
        float next = x * x - y * y - 0.8f;
        y = 2 * x * y + 0.156f;
        x = next;
        ++steps;
    }
    out[py * width + px] = steps;
}
//@ buffer int out[1024 * 1024]
//@ launch julia<<<dim3(64, 64), dim3(16, 16)>>>(out, 1024, 100)
