// A filter that takes each place from one counter.
__global__ void keep(int* out, int* count, const int* in) {
    int value = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (value > 0) out[atomicAdd(count, 1)] = value;
}
//@ buffer int in[1048576] = i * 31 % 17 - 8
//@ buffer int out[1048576]
//@ buffer int count[1]
//@ launch keep<<<4096, 256>>>(out, count, in)
