// A checksum through a table in shared memory.
__global__ void checksum(unsigned* out, const unsigned* in, const unsigned* table, int threads) {
    __shared__ unsigned kept[256];
    kept[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    unsigned i = blockIdx.x * 256 + threadIdx.x, sum = ~0u;
    for (int word = 0; word < 16; ++word) {
        sum ^= in[word * threads + i];
        for (int k = 0; k < 4; ++k) sum = kept[sum & 255] ^ sum >> 8;
    }
    out[i] = sum;
}
//@ buffer unsigned in[16 * 262144] = i * 2654435761 % 4294967291
//@ buffer unsigned table[256] = i * i * 2246822519 % 4294967291
//@ buffer unsigned out[262144]
//@ launch checksum<<<1024, 256>>>(out, in, table, 262144)
