//@ title The hit rate belongs to the scheduler
//@ note Each of 32 warps reads its own kilobyte four times: 32 KB in all, in a 16 KB L1. Taking turns, they evict each other's lines before any is used again. Choose the greedy scheduler, and a warp finishes while its lines are still there.
//@ note Set SHARED to 1: what a kernel puts in shared memory stays, under any scheduler. Real schedulers are not documented and lie between these two.
//@ question Each warp needs only 1 KB of a 16 KB cache. What is the hit rate?
//@ arch sm_20
//@ l1 16
//@ scheduler round-robin
//@ param SHARED = 0 in 0..1
__global__ void reread(float* out,
    float* in) {
  __shared__ float
      s[SHARED ? 8192 : 1];
  int t = threadIdx.x;
  int own = t / 32 * 256 + t % 32;
  float sum = 0;
  for (int k = 0; k < 32; ++k) {
    int i = own + k % 8 * 32;
    if (SHARED && k < 8)
      s[i] = in[i];
    if (SHARED) sum += s[i];
    else sum += in[i];
  }
  out[t] = sum;
}
//@ buffer float in[8192]
//@ buffer float out[1024]
//@ launch reread<<<1, 1024>>>(out, in)
//@ compiler builtin
