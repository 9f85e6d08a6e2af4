// Twenty steps of diffusion between two shared rows.
__global__ void diffuse(float* data, int steps) {
    __shared__ float rows[2][514];
    int t = threadIdx.x + 1, i = blockIdx.x * 512 + threadIdx.x;
    rows[0][t] = data[i];
    if (t <= 2) rows[t - 1][0] = rows[t - 1][513] = 0;
    for (int step = 0; step < steps; ++step) {
        __syncthreads();
        const float* from = rows[step % 2];
        rows[1 - step % 2][t] = 0.5f * from[t] + 0.25f * (from[t - 1] + from[t + 1]);
    }
    data[i] = rows[steps % 2][t];
}
//@ buffer float data[4000 * 512]
//@ launch diffuse<<<4000, 512>>>(data, 20)
