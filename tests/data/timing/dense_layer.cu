// A layer of a network for a batch of 64, a thread to each output.
__global__ void layer(float* out, const float* in, const float* weights, int inputs, int outputs) {
    int unit = blockIdx.x * blockDim.x + threadIdx.x, sample = blockIdx.y;
    float sum = 0;
    for (int k = 0; k < inputs; ++k) sum += in[sample * inputs + k] * weights[k * outputs + unit];
    out[sample * outputs + unit] = tanhf(sum);
}
//@ buffer float in[64 * 784]
//@ buffer float weights[784 * 512]
//@ buffer float out[64 * 512]
//@ launch layer<<<dim3(4, 64), 128>>>(out, in, weights, 784, 512)
