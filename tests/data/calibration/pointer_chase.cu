// Each load waits for the last, so latency sets the pace.
//@ param NODES = 4096 in 32..4194304
//@ param BLOCKS = 1 in 1..1056
__global__ void chase(int* out, const int* next) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int at = i % NODES;
    for (int step = 0; step < 256; ++step) at = next[at];
    out[i] = at;
}
//@ buffer int next[NODES] = (i / 32 * 1237 + 11) * 32 % NODES + i % 32
//@ buffer int out[BLOCKS * 64]
//@ launch chase<<<BLOCKS, 64>>>(out, next)
