//@ title 16 KB or 48 KB of L1?
//@ note Four passes over 32 KB never hit in a 16 KB L1: each line is gone before its turn comes again. Switch the split to 48 / 16, and all but the first pass hit.
//@ note That room comes out of shared memory. This launch asks for 8 KB a block, so an SM then holds 2 blocks, not 6.
//@ note Replacement is assumed to be LRU. Real caches are reported to fall off less sharply.
//@ question Half of the data fits in L1. Do half of the reads hit?
//@ arch sm_20
//@ l1 16
//@ param KB = 32 in 4..64
__global__ void passes(float* out,
    float* in) {
  int t = threadIdx.x;
  float sum = 0;
  for (int n = 0; n < 4; ++n) {
    for (int k = 0; k < KB; ++k)
      sum += in[k * 256 + t];
    __syncthreads();
  }
  out[t] = sum;
}
//@ buffer float in[KB * 256]
//@ buffer float out[256]
//@ launch passes<<<1, 256, 8192>>>(out, in)
//@ compiler builtin
