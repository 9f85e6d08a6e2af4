// Every thread reads COUNT pseudo-random words of a table of KB kilobytes.
//@ param KB = 256 in 1..262144
//@ param COUNT = 16 in 1..64
__global__ void sample(float* out, const float* table) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (unsigned k = 0; k < COUNT; ++k) {
        unsigned h = (i * COUNT + k) * 2654435761u;
        h = (h ^ h >> 15) * 2246822519u;
        sum += table[(h ^ h >> 13) % (KB * 256)];
    }
    out[i] = sum;
}
//@ buffer float table[KB * 256]
//@ buffer float out[1056 * 256]
//@ launch sample<<<1056, 256>>>(out, table)
