// One step of a seven-point stencil.
#define N 192
__global__ void heat(float* out, const float* in) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y, z = blockIdx.z * 2 + threadIdx.z;
    if (x < 1 || y < 1 || z < 1 || x > N - 2 || y > N - 2 || z > N - 2) return;
    int i = (z * N + y) * N + x;
    out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - N] + in[i + N] + in[i - N * N] + in[i + N * N]);
}
//@ buffer float in[N * N * N]
//@ buffer float out[N * N * N]
//@ launch heat<<<dim3(6, 48, 96), dim3(32, 4, 2)>>>(out, in)
