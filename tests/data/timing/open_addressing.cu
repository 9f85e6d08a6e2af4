// Keys are looked up in a table by linear probing.
__global__ void lookUp(int* out, const int* table, int size) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, at = i * 2654435761u % size;
    while (table[at] != 0 && table[at] != i) at = (at + 1) % size;
    out[i] = at;
}
//@ buffer int table[4000037] = i * 7 % 11 * 1000003
//@ buffer int out[524288]
//@ launch lookUp<<<2048, 256>>>(out, table, 4000037)
