// The dot product of every query with every key. Keys are stored by row or transposed.
//@ param TRANSPOSED = 0 in 0..1
__global__ void scores(float* out, const float* q, const float* k, int length, int depth) {
    int key = blockIdx.x * 16 + threadIdx.x, query = blockIdx.y * 16 + threadIdx.y;
    float sum = 0.0f;
    for (int d = 0; d < depth; ++d) sum += q[query * depth + d] * k[TRANSPOSED ? d * length + key : key * depth + d];
    out[query * length + key] = sum;
}
//@ buffer float q[512 * 64]
//@ buffer float k[512 * 64]
//@ buffer float out[512 * 512]
//@ launch scores<<<dim3(32, 32), dim3(16, 16)>>>(out, q, k, 512, 64)
