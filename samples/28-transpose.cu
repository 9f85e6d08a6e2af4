//@ title Transpose in three steps
//@ note STEP 1 reads rows and writes columns: 32 sectors for each store.
//@ note STEP 2 turns the corner in a shared tile. Stores fall to 4 sectors, but the tile's columns take 32 wavefronts.
//@ note STEP 3 pads the tile by one float, and every access is ideal.
//@ question Step 2 coalesces every global access. Where has the cost gone?
//@ arch sm_90
//@ param STEP = 1 in 1..3
__global__ void transpose(
    float out[][64],
    float in[][64]) {
  const int pad = STEP == 3;
  __shared__ float
      tile[32][32 + pad];
  int x = threadIdx.x;
  int bx = blockIdx.x * 32;
  int by = blockIdx.y * 32;
  for (int k = 0; k < 4; ++k) {
    int y = k * 8 + threadIdx.y;
    float v = in[by + y][bx + x];
    if (STEP == 1)
      out[bx + x][by + y] = v;
    else
      tile[y][x] = v;
  }
  if (STEP == 1) return;
  __syncthreads();
  for (int k = 0; k < 4; ++k) {
    int y = k * 8 + threadIdx.y;
    float v = tile[x][y];
    out[bx + y][by + x] = v;
  }
}
//@ buffer float in[64 * 64] = i
//@ buffer float out[64 * 64]
//@ launch transpose<<<dim3(2, 2), dim3(32, 8)>>>(out, in)
//@ compiler builtin
