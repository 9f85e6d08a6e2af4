// y = a x + y, in blocks of several sizes.
//@ param N = 8388608 in 1024..33554432
//@ param BLOCK = 256 in 32..1024
__global__ void axpy(float* y, const float* x, float a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = a * x[i] + y[i];
}
//@ buffer float x[N]
//@ buffer float y[N]
//@ launch axpy<<<N / BLOCK, BLOCK>>>(y, x, 2.0f)
