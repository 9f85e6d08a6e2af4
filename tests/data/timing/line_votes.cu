// Each point votes for the lines through it.
__global__ void vote(int* votes, const int* points) {
    int point = points[blockIdx.x * blockDim.x + threadIdx.x], x = point % 512, y = point / 512;
    for (int slope = 0; slope < 32; ++slope) atomicAdd(&votes[slope * 1024 + (slope * x + (32 - slope) * y) / 16], 1);
}
//@ buffer int points[65536] = i * 8191 % 262139
//@ buffer int votes[32 * 1024]
//@ launch vote<<<256, 256>>>(votes, points)
