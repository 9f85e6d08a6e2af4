// Each edge offers its end a shorter distance.
__global__ void relax(int* next, const int* distance, const int* from, const int* to) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicMin(&next[to[i]], distance[from[i]] + 1);
}
//@ buffer int from[1500160] = i / 6
//@ buffer int to[1500160] = i * 52361 % 250027
//@ buffer int distance[250027] = i % 40
//@ buffer int next[250027] = 99
//@ launch relax<<<5860, 256>>>(next, distance, from, to)
