// A few threads each multiply a vector by a row of a matrix, from the right.
__global__ void apply(double* out, const double* m, const double* v, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int row = 0; row < n; ++row) sum += v[row] * m[row * n + column];
    out[column] = sum;
}
//@ buffer double m[1280 * 1280]
//@ buffer double v[1280]
//@ buffer double out[1280]
//@ launch apply<<<10, 128>>>(out, m, v, 1280)
