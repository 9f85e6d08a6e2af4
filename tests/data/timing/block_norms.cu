// 60 blocks each take the norm of a long row.
__global__ void norms(float* out, const float4* in, int width) {
    __shared__ float parts[8];
    float sum = 0;
    for (int k = threadIdx.x; k < width; k += blockDim.x) {
        float4 v = in[blockIdx.x * width + k];
        sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    }
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int k = 1; k < 8; ++k) sum += parts[k];
        out[blockIdx.x] = sqrtf(sum);
    }
}
//@ buffer float in[4 * 60 * 16000]
//@ buffer float out[60]
//@ launch norms<<<60, 256>>>(out, (float4*)in, 16000)
