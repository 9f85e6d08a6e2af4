// Each thread finds its key in a sorted array. The first steps share their lines, and the last do not.
//@ param SIZE = 65536 in 1024..16777216
__global__ void search(int* found, const int* sorted, const int* keys) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int key = keys[i], low = 0, high = SIZE;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (sorted[middle] <= key) low = middle; else high = middle;
    }
    found[i] = low;
}
//@ buffer int sorted[SIZE] = 3 * i
//@ buffer int keys[262144] = (i * i * 4099 + i * 15485863) % 999999937 % (3 * SIZE)
//@ buffer int found[262144]
//@ launch search<<<1024, 256>>>(found, sorted, keys)
