// Newton's method for cube roots, in doubles.
__global__ void roots(double* out, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double target = 2 + i, x = 100;
    for (int k = 0; k < steps; ++k) x -= (x * x * x - target) / (3 * x * x + 1e-3 * k);
    out[i] = x + target;
}
//@ buffer double out[524288]
//@ launch roots<<<2048, 256>>>(out, 40)
