// A warp sums the rows that a bag's indices name.
__global__ void pool(float* out, const float* table, const int* indices, int each) {
    int bag = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int k = 0; k < each; ++k) sum += table[indices[bag * each + k] * 32 + lane];
    out[bag * 32 + lane] = sum;
}
//@ buffer float table[400000 * 32]
//@ buffer int indices[512 * 400] = i * 7919 % 400000
//@ buffer float out[512 * 32]
//@ launch pool<<<128, 128>>>(out, table, indices, 400)
