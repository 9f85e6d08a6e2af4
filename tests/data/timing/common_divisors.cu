// Euclid's algorithm.
__global__ void divisors(unsigned* out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, a = i * 2654435761u | 1, b = i * 40503 + 977777;
    while (b != 0) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    out[i] = a;
}
//@ buffer unsigned out[1048576]
//@ launch divisors<<<4096, 256>>>(out)
