// Points keep the nearest depth of their pixels.
__global__ void draw(int* nearest, const int* pixel, const int* depth) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicMin(&nearest[pixel[i]], depth[i]);
}
//@ buffer int pixel[3145728] = (i / 2 + i % 7 * 1920) % (1920 * 1080)
//@ buffer int depth[3145728] = i % 1000
//@ buffer int nearest[1920 * 1080] = 5000
//@ launch draw<<<12288, 256>>>(nearest, pixel, depth)
