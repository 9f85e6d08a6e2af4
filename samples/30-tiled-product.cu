//@ title A tiled matrix product
//@ note Each thread reads a row of a and a column of b, and its neighbours read the same ones again: 2048 global requests.
//@ note Set TILED to 1. A block loads each 16 by 16 tile once and shares it, which takes 128 global requests. The reads of the tiles are broadcasts and rows, free of conflicts.
//@ question By what factor do 16 by 16 tiles cut the global loads?
//@ arch sm_90
//@ param TILED = 0 in 0..1
__global__ void product(
    float c[][32], float a[][32],
    float b[][32]) {
  __shared__ float A[16][16];
  __shared__ float B[16][16];
  int x = threadIdx.x;
  int y = threadIdx.y;
  int col = blockIdx.x * 16 + x;
  int row = blockIdx.y * 16 + y;
  float sum = 0;
  if (TILED) {
    for (int m = 0; m < 32; m += 16) {
      A[y][x] = a[row][m + x];
      B[y][x] = b[m + y][col];
      __syncthreads();
      for (int k = 0; k < 16; ++k)
        sum += A[y][k] * B[k][x];
      __syncthreads();
    }
  } else {
    for (int k = 0; k < 32; ++k)
      sum += a[row][k] * b[k][col];
  }
  c[row][col] = sum;
}
//@ buffer float a[32 * 32] = i % 7
//@ buffer float b[32 * 32] = i % 5
//@ buffer float c[32 * 32]
//@ launch product<<<dim3(2, 2), dim3(16, 16)>>>(c, a, b)
//@ compiler builtin
