//@ title Reduction in three steps
//@ note STEP 1 lets every second, fourth, eighth thread add. There are no conflicts, but most lanes idle, and the sums take 47 stores.
//@ note STEP 2 gives the work to the first threads: 12 stores, whose strides conflict and take the same 47 wavefronts.
//@ note STEP 3 folds the upper half onto the lower: 12 stores and 12 wavefronts.
//@ question Step 2 needs a quarter of the requests of step 1. Do the banks have less to do?
//@ arch sm_90
//@ param STEP = 1 in 1..3
__global__ void reduce(int* out,
    int* in) {
  __shared__ int s[256];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int k = 0; k < 8; ++k) {
    __syncthreads();
    int gap = 1 << k, at = t;
    bool adds = t < 128 / gap;
    if (STEP == 1)
      adds = t % (2 * gap) == 0;
    if (STEP == 2)
      at = 2 * gap * t;
    if (STEP == 3)
      gap = 128 / gap;
    if (adds)
      s[at] += s[at + gap];
  }
  if (t == 0) out[0] = s[0];
}
//@ buffer int in[256] = i
//@ buffer int out[1]
//@ launch reduce<<<1, 256>>>(out, in)
//@ compiler builtin
