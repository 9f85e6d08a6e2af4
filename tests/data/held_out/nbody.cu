// Every body attracts every other, straight from global memory or through a shared tile.
//@ param TILED = 0 in 0..1
__global__ void attract(float* force, const float4* bodies, int n) {
    __shared__ float4 tile[128];
    int i = blockIdx.x * 128 + threadIdx.x;
    float4 me = bodies[i];
    float sum = 0.0f;
    for (int base = 0; base < n; base += 128) {
        if (TILED) {
            __syncthreads();
            tile[threadIdx.x] = bodies[base + threadIdx.x];
            __syncthreads();
        }
        for (int k = 0; k < 128; ++k) {
            float4 other = TILED ? tile[k] : bodies[base + k];
            float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            sum += other.w * rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        }
    }
    force[i] = sum;
}
//@ buffer float bodies[4 * 33792]
//@ buffer float force[33792]
//@ launch attract<<<264, 128>>>(force, bodies, 1024)
