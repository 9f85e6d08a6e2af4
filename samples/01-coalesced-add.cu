//@ title A coalesced add
//@ note The 32 lanes of a warp read 32 neighbouring floats, which fill one 128-byte line: one transaction.
//@ note A K40 counts it at L1, which it passes through, although L1 keeps none of the data.
//@ note Set N to 1048576: 32768 warps make two loads each, so the profiler reports 65536 "L1" transactions and not one hit.
//@ question With N = 1024, how many load transactions are there, and how many of them hit in L1?
//@ arch sm_35
//@ param N = 1024 in 256..1048576
__global__ void add(float* c,
    float* a, float* b) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < N)
    c[i] = a[i] + b[i];
}
//@ buffer float a[N]
//@ buffer float b[N]
//@ buffer float c[N]
//@ launch add<<<(N + 255) / 256, 256>>>(c, a, b)
//@ compiler builtin
