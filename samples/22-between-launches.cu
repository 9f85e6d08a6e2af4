//@ title What survives a launch?
//@ note The same kernel runs twice. Within a launch, the second read of the data hits in L1. The next launch misses there again, because L1 is emptied between launches.
//@ note L2 is not, so the second launch reads nothing from DRAM. Watch the boundary in the Caches view, then switch -dlcm to cg to leave L1 out altogether.
//@ question Where does the second launch find the data: in L1, L2 or DRAM?
//@ arch sm_90
__global__ void twice(float* out,
    float* in) {
  int t = threadIdx.x;
  float first = in[t];
  __syncthreads();
  out[t] = first + in[127 - t];
}
//@ buffer float in[128]
//@ buffer float out[128]
//@ launch twice<<<1, 128>>>(out, in)
//@ launch twice<<<1, 128>>>(out, in)
//@ compiler builtin
