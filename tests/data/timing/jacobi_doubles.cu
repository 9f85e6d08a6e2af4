// One sweep of a five-point stencil in doubles.
__global__ void sweep(double* out, const double* in, const double* source, int n) {
    int x = blockIdx.x * 64 + threadIdx.x + 1, y = blockIdx.y * 4 + threadIdx.y + 1;
    out[y * n + x] = 0.25 * (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x] - source[y * n + x]);
}
//@ buffer double in[2050 * 2050]
//@ buffer double source[2050 * 2050]
//@ buffer double out[2050 * 2050]
//@ launch sweep<<<dim3(32, 512), dim3(64, 4)>>>(out, in, source, 2050)
