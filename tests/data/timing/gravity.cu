// The pull of 1,024 bodies on each of many.
__global__ void pull(float4* out, const float4* bodies, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 own = bodies[i], sum = make_float4(0, 0, 0, 0);
    for (int k = 0; k < count; ++k) {
        float4 other = bodies[k];
        float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        float inverse = rsqrtf(x * x + y * y + z * z + 0.01f), force = other.w * inverse * inverse * inverse;
        sum.x += force * x, sum.y += force * y, sum.z += force * z;
    }
    out[i] = sum;
}
//@ buffer float bodies[4 * 65536] = i % 97
//@ buffer float out[4 * 65536]
//@ launch pull<<<256, 256>>>((float4*)out, (float4*)bodies, 1024)
