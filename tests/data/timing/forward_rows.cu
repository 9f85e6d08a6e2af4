// Forward substitution in many small systems, one to a thread.
__global__ void solve(float* x, const float* lower, const float* right, int systems, int n) {
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    for (int row = 0; row < n; ++row) {
        float sum = right[row * systems + s];
        for (int k = 0; k < row; ++k) sum -= lower[(row * n + k) * systems + s] * x[k * systems + s];
        x[row * systems + s] = sum;
    }
}
//@ buffer float lower[20 * 20 * 8192]
//@ buffer float right[20 * 8192]
//@ buffer float x[20 * 8192]
//@ launch solve<<<64, 128>>>(x, lower, right, 8192, 20)
