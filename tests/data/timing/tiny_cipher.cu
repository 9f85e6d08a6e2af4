// 32 rounds of sums and shifts on two words.
__global__ void encipher(uint2* data, unsigned k0, unsigned k1) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint2 v = data[i];
    unsigned sum = 0;
    for (int round = 0; round < 32; ++round) {
        sum += 0x9e3779b9;
        v.x += ((v.y << 4) + k0) ^ (v.y + sum) ^ ((v.y >> 5) + k1);
        v.y += ((v.x << 4) + k1) ^ (v.x + sum) ^ ((v.x >> 5) + k0);
    }
    data[i] = v;
}
//@ buffer unsigned data[2 * 2097152]
//@ launch encipher<<<8192, 256>>>((uint2*)data, 17, 91)
