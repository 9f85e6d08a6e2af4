// Two populations, by the midpoint rule in doubles.
__global__ void evolve(double* out, int steps, double h) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = 1 + i * 1e-6, y = 0.5;
    for (int k = 0; k < steps; ++k) {
        double u = x + h / 2 * x * (1 - y), v = y + h / 2 * y * (x - 1);
        x += h * u * (1 - v);
        y += h * v * (u - 1);
    }
    out[i] = x + y;
}
//@ buffer double out[262144]
//@ launch evolve<<<1024, 256>>>(out, 200, 0.01)
