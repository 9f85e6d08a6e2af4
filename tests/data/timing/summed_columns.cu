// Sums down the columns of a picture, in place.
__global__ void accumulate(int* image, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    for (int y = 1; y < height; ++y) image[y * width + x] += image[(y - 1) * width + x];
}
//@ buffer int image[2048 * 120]
//@ launch accumulate<<<8, 256>>>(image, 2048, 120)
