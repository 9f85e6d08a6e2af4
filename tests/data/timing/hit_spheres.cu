// Each pixel finds the nearest of 40 spheres.
struct Sphere { float x, y, z, radius; };
__global__ void trace(float* out, const Sphere* spheres, int count) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float nearest = -1e9f;
    for (int k = 0; k < count; ++k) {
        float dx = x - spheres[k].x, dy = y - spheres[k].y, inside = spheres[k].radius * spheres[k].radius - dx * dx - dy * dy;
        if (inside > 0) nearest = fmaxf(nearest, sqrtf(inside) + spheres[k].z);
    }
    out[y * 1024 + x] = nearest;
}
//@ buffer float spheres[160] = i % 4 == 3 ? 60 + i : i * 379 % 1024
//@ buffer float out[1024 * 1024]
//@ launch trace<<<dim3(64, 64), dim3(16, 16)>>>(out, (Sphere*)spheres, 40)
