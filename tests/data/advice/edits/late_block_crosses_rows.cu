// Only a block of the second launch reads past the end of a row.
#define T 32
__global__ void k(float* o, const float* a, int w) {
    __shared__ float s[T][T];
    int x = threadIdx.x, y = threadIdx.y;
    s[x][y] = a[(blockIdx.y * T + y) * w + blockIdx.x * T + x];
    __syncthreads();
    float v = s[x][y];
    if (blockIdx.x == 2) v += (&s[x][0])[(y + 33) % 64 * (x < 31)];
    o[(blockIdx.y * T + y) * w + blockIdx.x * T + x] = v;
}
int main() { float *a, *o; cudaMalloc(&a, 1 << 16); cudaMalloc(&o, 1 << 16); k<<<dim3(2, 2), dim3(32, 32)>>>(o, a, 64); k<<<dim3(3, 2), dim3(32, 32)>>>(o, a, 96); }
// Real launch: k<<<dim3(3, 2), dim3(32, 32)>>>(z, x, 96)
