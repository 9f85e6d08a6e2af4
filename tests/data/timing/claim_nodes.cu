// Each edge tries to claim its end.
__global__ void claim(int* owner, int* won, const int* to) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    won[i] = atomicExch(&owner[to[i]], i + 1) == 0;
}
//@ buffer int to[1310720] = i * 16807 % 2000003
//@ buffer int owner[2000003]
//@ buffer int won[1310720]
//@ launch claim<<<5120, 256>>>(owner, won, to)
