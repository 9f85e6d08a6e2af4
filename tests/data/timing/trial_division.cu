// Primes by trial division.
__global__ void primes(int* out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, n = 2 * i + 3;
    int prime = 1;
    for (unsigned d = 3; d * d <= n; d += 2)
        if (n % d == 0) {
            prime = 0;
            break;
        }
    out[i] = prime;
}
//@ buffer int out[153600]
//@ launch primes<<<600, 256>>>(out)
