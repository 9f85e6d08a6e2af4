// Structs that are read and written whole.
typedef struct { float x, y, z; int id; float mass; } Body;
__global__ void move(Body* bodies) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Body body = bodies[i];
    body.x += body.mass;
    bodies[i] = body;
}
//@ buffer float bodies[5 * 1024]
//@ launch move<<<4, 256>>>(bodies)
