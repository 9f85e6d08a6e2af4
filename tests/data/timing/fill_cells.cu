// Each particle takes the next free place of its cell.
__global__ void place(int* members, int* counts, const int* cell) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    members[i] = atomicAdd(&counts[cell[i]], 1);
}
//@ buffer int cell[1048576] = i * 40503 % 65521
//@ buffer int counts[65521]
//@ buffer int members[1048576]
//@ launch place<<<4096, 256>>>(members, counts, cell)
