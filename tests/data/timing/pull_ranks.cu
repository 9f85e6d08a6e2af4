// Each page sums the ranks of twelve others.
__global__ void pull(float* next, const float* rank, const int* links, int pages, int each) {
    int page = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < each; ++k) sum += rank[links[k * pages + page]];
    next[page] = 0.15f + 0.85f * sum;
}
//@ buffer int links[12 * 204800] = i * 48271 % 204793
//@ buffer float rank[204800]
//@ buffer float next[204800]
//@ launch pull<<<800, 256>>>(next, rank, links, 204800, 12)
