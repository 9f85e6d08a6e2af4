// A polynomial of degree 127, with its coefficients in constant memory.
__constant__ float coefficients[128];
__global__ void evaluate(float* out, const float* in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i], sum = 0;
    for (int k = 0; k < 128; ++k) sum = sum * x + coefficients[k];
    out[i] = sum;
}
//@ buffer float in[4194304]
//@ buffer float out[4194304]
//@ launch evaluate<<<16384, 256>>>(out, in)
