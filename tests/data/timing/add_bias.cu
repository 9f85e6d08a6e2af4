// A bias for each column, and a rectifier.
__global__ void activate(float* data, const float* bias, int columns) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = fmaxf(data[i] + bias[i % columns], 0.0f);
}
//@ buffer float data[8192 * 768]
//@ buffer float bias[768]
//@ launch activate<<<12288, 512>>>(data, bias, 768)
