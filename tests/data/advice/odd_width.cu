// Rows of 1001 floats, of which the first 992 are read.
__global__ void crop(float* out, const float* image, int width) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    out[y * 992 + x] = image[y * width + x];
}
//@ buffer float image[1001 * 64]
//@ buffer float out[992 * 64]
//@ launch crop<<<dim3(31, 8), dim3(32, 8)>>>(out, image, 1001)
