// Each key finds its place among 1,024 splitters in shared memory.
__global__ void place(int* out, const int* keys, const int* splitters) {
    __shared__ int kept[1024];
    int i = blockIdx.x * 1024 + threadIdx.x;
    kept[threadIdx.x] = splitters[threadIdx.x];
    __syncthreads();
    int key = keys[i], at = 0;
    for (int step = 512; step > 0; step /= 2)
        if (kept[at + step] <= key) at += step;
    out[i] = at;
}
//@ buffer int keys[2000 * 1024] = i * 48271 % 102397
//@ buffer int splitters[1024] = 100 * i
//@ buffer int out[2000 * 1024]
//@ launch place<<<2000, 1024>>>(out, keys, splitters)
