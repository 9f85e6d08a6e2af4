// Each thread adds eight neighbouring elements.
__global__ void add(float* c, const float* a, const float* b) {
    int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
    for (int k = 0; k < 8; ++k) c[first + k] = a[first + k] + b[first + k];
}
//@ buffer float a[4194304]
//@ buffer float b[4194304]
//@ buffer float c[4194304]
//@ launch add<<<2048, 256>>>(c, a, b)
