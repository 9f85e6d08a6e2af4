// Lennard-Jones forces from 256 neighbours in shared memory.
__global__ void forces(float* out, const float4* places) {
    __shared__ float4 others[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    float4 own = others[threadIdx.x] = places[i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 256; ++k) {
        float x = own.x - others[k].x, y = own.y - others[k].y, z = own.z - others[k].z;
        float inverse = 1 / (x * x + y * y + z * z + 0.1f), sixth = inverse * inverse * inverse;
        sum += x * inverse * sixth * (48 * sixth - 24);
    }
    out[i] = sum;
}
//@ buffer float places[4 * 135168] = i % 89
//@ buffer float out[135168]
//@ launch forces<<<528, 256>>>(out, (float4*)places)
