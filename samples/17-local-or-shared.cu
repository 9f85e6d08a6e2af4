//@ title An indexed array: local or shared?
//@ note An array whose index is not a constant cannot live in registers. In local memory, 16 different indices touch 16 lines.
//@ note Set SHARED to 1. Laid out as [index][thread], each lane keeps to its own bank, so any indices take 1 wavefront. The price is 4 KB of shared memory for each block.
//@ question The lanes use 16 different indices. What does the last read cost in each space?
//@ arch sm_35
//@ param SHARED = 0 in 0..1
__global__ void pick(float* out) {
  int t = threadIdx.x;
  int at = t * 5 % 16;
  if (SHARED) {
    __shared__ float ours[16][64];
    for (int k = 0; k < 16; ++k)
      ours[k][t] = k;
    out[t] = ours[at][t];
  } else {
    float mine[16];
    for (int k = 0; k < 16; ++k)
      mine[k] = k;
    out[t] = mine[at];
  }
}
//@ buffer float out[64]
//@ launch pick<<<1, 64>>>(out)
//@ compiler builtin
