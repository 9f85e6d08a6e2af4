#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
int count;
int* device = NULL;
template <int BM, int TM> __global__ void gather(int* out, const int* at, int n, int p) {
    __shared__ int tile[8][33];
    int tx = threadIdx.x, x = blockIdx.x * blockDim.x + tx, y = blockIdx.y * BM + threadIdx.y;
    tile[threadIdx.y][tx] = x < n ? at[x] : 0;
    for (int j = 0; j < p; ++j)
        out[y * p + tile[threadIdx.y][tx]] = j;
}
void fill(int* values, int n) {
    for (int i = 0; i < n; ++i)
        values[i] = rand() % n;
}
int main(int argc, char** argv) {
    count = atoi(argv[1]);
    int *host = new int[count], *out;
    size_t pitch;
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    fill(host, count);
    CHECK(cudaMalloc((void**)&device, count * sizeof(int)));
    cudaMallocPitch(&out, &pitch, count * 4, 16);
    cudaMemcpy(device, host, count * 4, cudaMemcpyHostToDevice);
    dim3 block(properties.warpSize, 8), grid((count + block.x - 1) / block.x, 2);
    gather<8, 1><<<grid, block>>>(out, device, count, 2);
}
