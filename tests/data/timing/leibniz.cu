// A series for pi, in doubles.
__global__ void series(double* out, int terms) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int k = 0; k < terms; ++k) sum += (k % 2 ? -4.0 : 4.0) / (2.0 * (i * terms + k) + 1);
    out[i] = sum;
}
//@ buffer double out[327680]
//@ launch series<<<1280, 256>>>(out, 60)
