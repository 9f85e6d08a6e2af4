// Each thread finds its key in a sorted table, by halving.
__global__ void find(int* out, const int* table, const int* keys, int size, int each) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < each; ++k) {
        int key = keys[k * 4096 + i], low = 0, high = size;
        while (high - low > 1) {
            int middle = (low + high) / 2;
            if (table[middle] <= key) low = middle;
            else high = middle;
        }
        out[k * 4096 + i] = low;
    }
}
//@ buffer int table[1048576] = 3 * i
//@ buffer int keys[4 * 4096] = i * 104729 % 3145728
//@ buffer int out[4 * 4096]
//@ launch find<<<32, 128>>>(out, table, keys, 1048576, 4)
