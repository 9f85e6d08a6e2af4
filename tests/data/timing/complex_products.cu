// Products of complex numbers that are stored as pairs of floats.
__global__ void multiply(float* c, const float* a, const float* b) {
    int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
    float re = a[i] * b[i] - a[i + 1] * b[i + 1], im = a[i] * b[i + 1] + a[i + 1] * b[i];
    c[i] = re;
    c[i + 1] = im;
}
//@ buffer float a[6291456]
//@ buffer float b[6291456]
//@ buffer float c[6291456]
//@ launch multiply<<<12288, 256>>>(c, a, b)
