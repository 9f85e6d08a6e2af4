// Two arrays of one declaration, one of them passed on by its rows, in a template.
template <int N>
__device__ float column(float rows[][N], int c) { return rows[threadIdx.x][c]; }

template <int N>
__global__ void both(float* out, const float* in) {
    __shared__ float left[N][N], right[N][N];
    left[threadIdx.y][threadIdx.x] = in[threadIdx.y * N + threadIdx.x];
    right[threadIdx.x][threadIdx.y] = in[N * N + threadIdx.y * N + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * N + threadIdx.x] = column<N>(left, threadIdx.y) - right[threadIdx.y][threadIdx.x];
}
//@ buffer float in[2048]
//@ buffer float out[1024]
//@ launch both<32><<<1, dim3(32, 32)>>>(out, in)
