// One in-place stage of a Walsh transform on pairs of doubles that lie GAP apart.
//@ param GAP = 1 in 1..1048576
__global__ void stage(double* data) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int low = i / GAP * 2 * GAP + i % GAP;
    double a = data[low], b = data[low + GAP];
    data[low] = a + b;
    data[low + GAP] = a - b;
}
//@ buffer double data[4194304]
//@ launch stage<<<8192, 256>>>(data)
