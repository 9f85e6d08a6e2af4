//@ title A histogram
//@ note Atomics have no broadcast: lanes on one bin take turns. With 4 bins in use, each request takes 8. Raise USED to 32, and they go together.
//@ note Set PRIVATE to 1 to count in shared memory first. The turns are then taken in the SM, and 1 atomic request goes to L2 in place of 32.
//@ question Eight lanes add to each of four bins. How many turns does the request take?
//@ arch sm_90
//@ param USED = 4 in 1..32
//@ param PRIVATE = 0 in 0..1
__global__ void count(int* bins,
    int* in) {
  __shared__ int own[32];
  int t = threadIdx.x;
  if (PRIVATE && t < 32)
    own[t] = 0;
  __syncthreads();
  for (int k = 0; k < 4; ++k) {
    int bin = in[k * 256 + t];
    if (PRIVATE)
      atomicAdd(&own[bin], 1);
    else
      atomicAdd(&bins[bin], 1);
  }
  __syncthreads();
  if (PRIVATE && t < 32)
    atomicAdd(&bins[t], own[t]);
}
//@ buffer int in[1024] = i % USED
//@ buffer int bins[32]
//@ launch count<<<1, 256>>>(bins, in)
//@ compiler builtin
