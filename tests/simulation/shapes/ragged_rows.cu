// A block for each row, and rows as long as the data say.
#define ROWS (500 + CHANCE / 5)
__global__ void k(float* c, const float* a, const int* length) {
    float sum = 0;
    for (int k = threadIdx.x; k < length[blockIdx.x]; k += 32) sum += a[blockIdx.x * 65536 + k];
    c[blockIdx.x * 32 + threadIdx.x] = sum;
}
//@ buffer float a[ROWS * 65536]
//@ buffer float c[ROWS * 32]
//@ buffer int length[ROWS] = random(1, 40000)
//@ launch k<<<ROWS, 32>>>(c, a, length)
