// Every other float is scaled in place.
__global__ void scale(float* data, float factor) {
    int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
    data[i] *= factor;
}
//@ buffer float data[8388608]
//@ launch scale<<<16384, 256>>>(data, 3.0f)
