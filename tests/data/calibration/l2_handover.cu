// MB megabytes are read, or written (WRITE = 1), and then read by other SMs. STEP float4s lie between lanes.
//@ param MB = 24 in 1..128
//@ param WRITE = 0 in 0..1
//@ param STEP = 1 in 1..8
//@ param SHIFT = 37 in 0..131
__global__ void handOver(float* out, float4* data, int n) {
    float sum = 0.0f;
#pragma unroll 1
    for (int pass = 0; pass < 2; ++pass) {
        int first = (blockIdx.x + pass * SHIFT) % gridDim.x * blockDim.x + threadIdx.x;
#pragma unroll 1
        for (int i = first * STEP; i < n; i += gridDim.x * blockDim.x * STEP) {
            if (WRITE && pass == 0) {
                data[i] = make_float4(1.0f, 2.0f, 3.0f, 4.0f);
            } else {
                float4 v = __ldcg(data + i);
                sum += v.x + v.y + v.z + v.w;
            }
        }
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
//@ buffer float data[MB * 262144]
//@ buffer float out[132 * 1024]
//@ launch handOver<<<132, 1024>>>(out, data, MB * 65536)
