// One step of Floyd and Warshall's algorithm: a row and a column serve the whole matrix.
//@ param N = 1024 in 64..4096
__global__ void relax(int* distance, int via) {
    int to = blockIdx.x * 32 + threadIdx.x, from = blockIdx.y * 8 + threadIdx.y;
    distance[from * N + to] = min(distance[from * N + to], distance[from * N + via] + distance[via * N + to]);
}
//@ buffer int distance[N * N]
//@ launch relax<<<dim3(N / 32, N / 8), dim3(32, 8)>>>(distance, 77)
