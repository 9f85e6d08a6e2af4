// Rows of gradients are added to the rows of a table that their indices name.
__global__ void scatter(float* table, const float* gradients, const int* indices) {
    int row = blockIdx.x * 4 + threadIdx.y;
    atomicAdd(&table[indices[row] * 64 + threadIdx.x], gradients[row * 64 + threadIdx.x]);
}
//@ buffer float gradients[131072 * 64] = 1
//@ buffer int indices[131072] = i * 7919 % 20011
//@ buffer float table[20011 * 64]
//@ launch scatter<<<32768, dim3(64, 4)>>>(table, gradients, indices)
