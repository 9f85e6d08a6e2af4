// An array of doubles is reversed in place.
__global__ void reverse(double* data, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double kept = data[i];
    data[i] = data[count - 1 - i];
    data[count - 1 - i] = kept;
}
//@ buffer double data[10000384]
//@ launch reverse<<<19532, 256>>>(data, 10000384)
