// One block finds the smallest of 400,000.
__global__ void smallest(float* out, const float* in, int count) {
    __shared__ float least[512];
    float own = 1e30f;
    for (int i = threadIdx.x; i < count; i += blockDim.x) own = fminf(own, in[i]);
    least[threadIdx.x] = own;
    for (int half = 256; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) least[threadIdx.x] = fminf(least[threadIdx.x], least[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) *out = least[0];
}
//@ buffer float in[400000]
//@ buffer float out[1]
//@ launch smallest<<<1, 512>>>(out, in, 400000)
