// Distances on a sphere, in doubles.
__global__ void distances(double* out, const double* latitude, const double* longitude) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double a = sin((latitude[i] - 0.7) / 2), b = sin((longitude[i] - 0.1) / 2);
    out[i] = 12742 * asin(sqrt(a * a + 0.76 * cos(latitude[i]) * b * b));
}
//@ buffer double latitude[2097152] = i % 100 * 0.01
//@ buffer double longitude[2097152] = i % 77 * 0.01
//@ buffer double out[2097152]
//@ launch distances<<<8192, 256>>>(out, latitude, longitude)
