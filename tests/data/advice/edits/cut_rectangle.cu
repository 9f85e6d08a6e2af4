// A row and a column are cut from one index, and the matrix need not be square.
__global__ void scale(float* out, const float* in, int rows, int cols) {
  int t = blockIdx.x*blockDim.x+threadIdx.x;
  if (t >= rows*cols) return;
  int r = t % rows, c = t / rows;
  out[r*cols+c] = 2*in[r*cols+c];
}
// Real launch: scale<<<8, 256>>>(z, x, 64, 32)
