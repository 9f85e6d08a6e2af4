//@ title Can global reads evict spills?
//@ note A thread's local array waits in L1 while 512 KB of global data stream by. On Fermi they push it out. Switch to Kepler, whose L1 keeps only local memory, and it stays, unless you choose ca.
//@ note On Hopper it is pushed out again, and cg saves it: both were measured on an H100. That Kepler's uncached reads evict nothing is an assumption.
//@ question Local memory is private to its thread. Is it still in L1 at the end?
//@ arch sm_20
//@ param KB = 512 in 0..512
__global__ void keep(float* out,
    float4* stream) {
  int t = threadIdx.x;
  float mine[8], sum = 0;
  for (int k = 0; k < 8; ++k)
    mine[k] = k;
  __syncthreads();
  for (int k = 0; k < KB / 2; ++k) {
    float4 v = stream[k * 128 + t];
    sum += v.x + v.y + v.z + v.w;
  }
  __syncthreads();
  out[t] = sum + mine[t / 32];
}
//@ buffer float stream[KB * 256 + 4]
//@ buffer float out[128]
//@ launch keep<<<1, 128>>>(out, stream)
//@ compiler builtin
