// The first launch is so short that no thread takes all of the loop's turns.
const int TILE_DIM = 32;
const int BLOCK_ROWS = 8;
__global__ void transposeNaive(float *odata, const float *idata, int w, int h)
{
  int x = blockIdx.x * TILE_DIM + threadIdx.x;
  int y = blockIdx.y * TILE_DIM + threadIdx.y;
  for (int j = 0; j < TILE_DIM; j+= BLOCK_ROWS)
    if (x < w && y + j < h) odata[x*h + (y+j)] = idata[(y+j)*w + x];
}
int main() { float *a, *o; cudaMalloc(&a, 1 << 20); cudaMalloc(&o, 1 << 20);
  transposeNaive<<<dim3(3, 2), dim3(32, 8)>>>(o, a, 70, 36); transposeNaive<<<dim3(4, 4), dim3(32, 8)>>>(o, a, 128, 128); }
// Real launch: transposeNaive<<<dim3(4, 4), dim3(32, 8)>>>(z, x, 128, 128)
