// Each key counts the smaller ones.
__global__ void rank(int* out, const int* keys, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, own = keys[i], smaller = 0;
    for (int k = 0; k < count; ++k) smaller += keys[k] < own;
    out[i] = smaller;
}
//@ buffer int keys[4096] = i * 1237 % 4096
//@ buffer int out[4096]
//@ launch rank<<<32, 128>>>(out, keys, 4096)
