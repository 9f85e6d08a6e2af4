// A branch that is rarely taken needs the rows to stay aligned.
#define FLOAT4(v) (reinterpret_cast<float4*>(&(v))[0])
__global__ void k(float* o, float* a, int wide) {
    __shared__ __align__(16) float s[32][32];
    int x = threadIdx.x;
    if (wide == 3) { for (int r = 0; r < 8; ++r) FLOAT4(s[r * 4 + x / 8][x % 8 * 4]) = FLOAT4(a[r * 128 + x * 4]); }
    else for (int r = 0; r < 32; ++r) s[r][x] = a[r * 32 + x];
    __syncthreads();
    o[x] = s[x][wide % 32];
}
//@ block 32
// Real launch: k<<<1, 32>>>(z, x, 3)
