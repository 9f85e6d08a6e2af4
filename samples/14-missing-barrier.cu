//@ title A missing barrier
//@ note Each warp reads what the other one writes. Nothing orders two warps unless a barrier does, so the result depends on the scheduler. The warning leads to the request that shows it.
//@ note Set BARRIER to 1 and it goes away.
//@ question Every thread writes before it reads. Is that enough?
//@ arch sm_90
//@ param BARRIER = 0 in 0..1
__global__ void flip(float* data) {
  __shared__ float s[64];
  int t = threadIdx.x;
  s[t] = data[t];
  if (BARRIER)
    __syncthreads();
  data[t] = s[63 - t];
}
//@ buffer float data[64] = i
//@ launch flip<<<1, 64>>>(data)
//@ compiler builtin
