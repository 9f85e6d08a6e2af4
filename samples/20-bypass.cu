//@ title Send the stream past L1
//@ note A 4 KB table is read in every round, and in between 32 KB that nobody will read again push it out of a 16 KB L1.
//@ note Set STREAM to 1 (cg: past L1), 2 (cs: evict first) or 3 (volatile). The table then misses only in the first round.
//@ note Cache operators are hints. Replacement is assumed to be LRU, and volatile to be served at L2.
//@ question The table is a quarter of the size of L1. What is its hit rate?
//@ arch sm_20
//@ l1 16
//@ param STREAM = 0 in 0..3
__device__ float once(float* p) {
  if (STREAM == 1)
    return __ldcg(p);
  if (STREAM == 2)
    return __ldcs(p);
  if (STREAM == 3)
    return *(volatile float*)p;
  return *p;
}

__global__ void mix(float* out,
    float* table, float* stream) {
  int t = threadIdx.x;
  float* next = stream + t;
  float sum = 0;
  for (int r = 0; r < 4; ++r) {
    for (int k = 0; k < 4; ++k)
      sum += table[k * 256 + t];
    __syncthreads();
    for (int k = 0; k < 32; ++k) {
      sum += once(next);
      next += 256;
    }
    __syncthreads();
  }
  out[t] = sum;
}
//@ buffer float table[1024]
//@ buffer float stream[4 * 8192]
//@ buffer float out[256]
//@ launch mix<<<1, 256>>>(out, table, stream)
//@ compiler builtin
