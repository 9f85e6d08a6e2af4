// Each node follows its parents to the root of its set.
__global__ void find(int* root, const int* parent) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, at = i;
    while (parent[at] != at) at = parent[at];
    root[i] = at;
}
//@ buffer int parent[1048576] = i < 64 ? i : i / 2 + i * 29 % (i / 4)
//@ buffer int root[1048576]
//@ launch find<<<4096, 256>>>(root, parent)
