// Records of six floats, of which three change.
struct Particle { float x, y, z, u, v, w; };
__global__ void drift(Particle* all, float step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    all[i].x += step * all[i].u;
    all[i].y += step * all[i].v;
    all[i].z += step * all[i].w;
}
//@ buffer float all[6 * 3145728]
//@ launch drift<<<12288, 256>>>((Particle*)all, 0.5f)
