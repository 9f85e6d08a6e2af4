//@ title A stencil and its halo
//@ note Each output sums seven neighbours. A K40 keeps none of them in L1, so they come from L2 seven times: 272 sectors.
//@ note Set SHARED to 1. A block loads its 128 inputs and a halo of 6 once: 34 sectors. Then try Hopper, whose L1 gets the same 34 without being asked.
//@ question Does staging in shared memory save L2 traffic on every GPU?
//@ arch sm_35
//@ param SHARED = 0 in 0..1
__global__ void smooth(float* out,
    float* in) {
  __shared__ float s[128 + 6];
  int t = threadIdx.x;
  int i = blockIdx.x * 128 + t;
  if (SHARED) {
    s[t] = in[i];
    if (t < 6)  // the halo
      s[t + 128] = in[i + 128];
    __syncthreads();
  }
  float sum = 0;
  for (int k = 0; k < 7; ++k) {
    if (SHARED) sum += s[t + k];
    else sum += in[i + k];
  }
  out[i] = sum;
}
//@ buffer float in[256 + 6] = i
//@ buffer float out[256]
//@ launch smooth<<<2, 128>>>(out, in)
//@ compiler builtin
