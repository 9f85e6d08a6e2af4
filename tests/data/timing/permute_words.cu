// Words are written to scattered places.
__global__ void permute(float* out, const float* in, const int* place) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[place[i]] = in[i];
}
//@ buffer int place[1048576] = i * 102947 % 1048576
//@ buffer float in[1048576]
//@ buffer float out[1048576]
//@ launch permute<<<4096, 256>>>(out, in, place)
