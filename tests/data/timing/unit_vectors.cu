// Vectors of three floats are normalised.
__global__ void normalise(float3* out, const float3* in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 v = in[i];
    float scale = rsqrtf(v.x * v.x + v.y * v.y + v.z * v.z + 1e-9f);
    out[i] = make_float3(v.x * scale, v.y * scale, v.z * scale);
}
//@ buffer float in[3 * 3145728]
//@ buffer float out[3 * 3145728]
//@ launch normalise<<<12288, 256>>>((float3*)out, (float3*)in)
