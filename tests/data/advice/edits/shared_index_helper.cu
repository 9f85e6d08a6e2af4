// Two kernels find their threads through the same helpers.
#define N 64
__device__ int gx() { return blockIdx.x*blockDim.x+threadIdx.x; }
__device__ int gy() { return blockIdx.y*blockDim.y+threadIdx.y; }
__global__ void scale(float* a) { a[gx()*N+gy()] *= 2; }
__global__ void addOne(float* v) { v[gx()] += 1; }
int main() {
  float *a, *v; cudaMalloc(&a, N*N*4); cudaMalloc(&v, N*N*4);
  scale<<<dim3(2,2), dim3(32,32)>>>(a);
  addOne<<<16,256>>>(v);
}
// Real launch: scale<<<dim3(2, 2), dim3(32, 32)>>>(x)
// Real launch: addOne<<<16, 256>>>(y)
