// A Fourier transform by its definition.
__global__ void transform(float* re, float* im, const float* in, int n) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    float a = 0, b = 0;
    for (int t = 0; t < n; ++t) {
        float angle = 6.2831853f * (k % n) * t / n;
        a += in[t] * cosf(angle);
        b -= in[t] * sinf(angle);
    }
    re[k] = a, im[k] = b;
}
//@ buffer float in[96]
//@ buffer float re[135168]
//@ buffer float im[135168]
//@ launch transform<<<528, 256>>>(re, im, in, 96)
