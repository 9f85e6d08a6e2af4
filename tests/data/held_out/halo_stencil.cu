// A one-dimensional stencil of the given radius, through shared memory.
//@ param RADIUS = 4 in 1..64
__global__ void smooth(float* out, const float* in) {
    __shared__ float window[256 + 2 * RADIUS];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    window[t] = in[i];
    if (t < 2 * RADIUS) window[t + 256] = in[i + 256];
    __syncthreads();
    float sum = 0.0f;
    for (int k = 0; k <= 2 * RADIUS; ++k) sum += window[t + k];
    out[i] = sum;
}
//@ buffer float in[4194304 + 2 * RADIUS]
//@ buffer float out[4194304]
//@ launch smooth<<<16384, 256>>>(out, in)
