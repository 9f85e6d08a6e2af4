// Two fields of a record of 32 bytes change.
struct Record { int id, age; float score, weight; int spare[4]; };
__global__ void update(Record* all) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    all[i].age += 1;
    all[i].score *= all[i].weight;
}
//@ buffer int all[8 * 1572864]
//@ launch update<<<6144, 256>>>((Record*)all)
