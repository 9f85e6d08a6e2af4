// Letters are counted in seven global bins.
__global__ void count(unsigned* bins, const unsigned char* text, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length) atomicAdd(&bins[(text[i] - 'a') / 4], 1);
}
//@ buffer unsigned char text[300000] = 97 + i * i % 1013 % 26
//@ buffer unsigned bins[7]
//@ launch count<<<1172, 256>>>(bins, text, 300000)
