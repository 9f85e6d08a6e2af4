// All levels of a Haar transform of 512 values.
__global__ void haar(float* data) {
    __shared__ float row[512];
    int t = threadIdx.x;
    row[t] = data[blockIdx.x * 512 + t];
    row[t + 256] = data[blockIdx.x * 512 + t + 256];
    for (int pairs = 256; pairs > 0; pairs /= 2) {
        __syncthreads();
        float a = 0, b = 0;
        if (t < pairs) a = row[2 * t], b = row[2 * t + 1];
        __syncthreads();
        if (t < pairs) row[t] = a + b, row[pairs + t] = a - b;
    }
    __syncthreads();
    data[blockIdx.x * 512 + t] = row[t];
    data[blockIdx.x * 512 + t + 256] = row[t + 256];
}
//@ buffer float data[9000 * 512]
//@ launch haar<<<9000, 256>>>(data)
