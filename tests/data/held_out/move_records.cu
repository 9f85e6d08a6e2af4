// Updates two fields in each record of WORDS words.
//@ param WORDS = 4 in 4..64
__global__ void advance(float* records, float dt) {
    float* mine = records + (blockIdx.x * blockDim.x + threadIdx.x) * WORDS;
    mine[0] += dt * mine[2];
    mine[1] += dt * mine[3];
}
//@ buffer float records[524288 * WORDS]
//@ launch advance<<<2048, 256>>>(records, 0.5f)
