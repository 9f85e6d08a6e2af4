// Each spring pulls on its two ends.
__global__ void pull(float* force, const float* place, const int* ends) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, a = ends[2 * i], b = ends[2 * i + 1];
    float stretch = place[a] - place[b];
    atomicAdd(&force[a], -stretch);
    atomicAdd(&force[b], stretch);
}
//@ buffer int ends[2 * 2097152] = i / 4 + (i % 4 == 1 ? 1 : i % 4 == 3 ? 1024 : 0)
//@ buffer float place[1050000] = i % 9
//@ buffer float force[1050000]
//@ launch pull<<<8192, 256>>>(force, place, ends)
