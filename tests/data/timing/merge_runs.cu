// Each thread merges two sorted runs of 32.
__global__ void merge(int* out, const int* in) {
    int first = 64 * (blockIdx.x * blockDim.x + threadIdx.x), a = 0, b = 32;
    for (int k = 0; k < 64; ++k) {
        if (b == 64 || (a < 32 && in[first + a] <= in[first + b])) out[first + k] = in[first + a++];
        else out[first + k] = in[first + b++];
    }
}
//@ buffer int in[64 * 8192] = i % 32 * 10 + i * 7 % 9
//@ buffer int out[64 * 8192]
//@ launch merge<<<128, 64>>>(out, in)
