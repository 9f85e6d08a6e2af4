// Each point finds the nearest of sixteen centres. Its features lie together or a whole column apart.
//@ param BY_FEATURE = 0 in 0..1
#define POINTS 65536
__global__ void nearest(int* label, const float* points, const float* centres, int features) {
    int p = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < 16; ++c) {
        float distance = 0.0f;
        for (int f = 0; f < features; ++f) {
            float d = points[BY_FEATURE ? f * POINTS + p : p * features + f] - centres[c * features + f];
            distance += d * d;
        }
        best = distance < least ? c : best;
        least = fminf(least, distance);
    }
    label[p] = best;
}
//@ buffer float points[65536 * 12]
//@ buffer float centres[16 * 12]
//@ buffer int label[65536]
//@ launch nearest<<<256, 256>>>(label, points, centres, 12)
