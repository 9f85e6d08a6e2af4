// A small histogram for each thread.
__global__ void count(int* out, const int* in) {
    int t = threadIdx.x, counts[8] = {0}, most = 0;
    for (int i = t; i < 4096; i += 128) counts[in[i]]++;
    for (int k = 0; k < 8; ++k) most = most * 7 + counts[k];
    out[t] = most;
}
//@ buffer int in[4096] = i * i / 3 % 8
//@ buffer int out[128]
//@ launch count<<<1, 128>>>(out, in)
