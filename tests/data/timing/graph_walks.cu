// Walkers take 40 steps along the edges of a graph.
__global__ void walk(int* out, const int* edges, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, at = i * 37 % 500009;
    for (int k = 0; k < steps; ++k) at = edges[4 * at + (at + k) % 4];
    out[i] = at;
}
//@ buffer int edges[4 * 500009] = i * 69621 % 500009
//@ buffer int out[16384]
//@ launch walk<<<128, 128>>>(out, edges, 40)
