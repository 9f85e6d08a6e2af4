// Three planes become one array of triples.
__global__ void interleave(float* out, const float* r, const float* g, const float* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[3 * i] = r[i];
    out[3 * i + 1] = g[i];
    out[3 * i + 2] = b[i];
}
//@ buffer float r[2097152]
//@ buffer float g[2097152]
//@ buffer float b[2097152]
//@ buffer float out[3 * 2097152]
//@ launch interleave<<<8192, 256>>>(out, r, g, b)
