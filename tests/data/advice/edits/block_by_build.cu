// Another build of the program launches the product with another block.
__global__ void mm(float* C, const float* A, const float* B, int n) {
  int r = blockIdx.y*blockDim.y+threadIdx.y;
  int c = blockIdx.x*blockDim.x+threadIdx.x;
  if (r < n && c < n) {
    float s = 0;
    for (int i = 0; i < n; ++i) s += A[r*n+i]*B[i*n+c];
    C[r*n+c] = s;
  }
}
int main() {
  float *A, *B, *C; cudaMalloc(&A, 64*64*4); cudaMalloc(&B, 64*64*4); cudaMalloc(&C, 64*64*4);
#ifndef SMALL
  mm<<<dim3(4,4), dim3(16,16)>>>(C, A, B, 64);
#else
  mm<<<dim3(8,8), dim3(8,8)>>>(C, A, B, 64);
#endif
}
// Real launch: mm<<<dim3(8, 8), dim3(8, 8)>>>(z, x, y, 64)
