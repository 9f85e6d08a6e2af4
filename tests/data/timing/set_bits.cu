// Each key sets three bits of a filter.
__global__ void insert(unsigned* bits, const unsigned* keys) {
    unsigned hash = keys[blockIdx.x * blockDim.x + threadIdx.x];
    for (int k = 0; k < 3; ++k) {
        hash = (hash ^ hash >> 15) * 2246822519u + k;
        atomicOr(&bits[hash >> 13], 1u << hash % 32);
    }
}
//@ buffer unsigned keys[524288] = i * 7 + 1
//@ buffer unsigned bits[524288]
//@ launch insert<<<2048, 256>>>(bits, keys)
