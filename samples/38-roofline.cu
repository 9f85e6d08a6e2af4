//@ title The roofline
//@ note Each thread loads 4 bytes and does 2 FLOP in each turn of its loop. With 4 turns that is 2 FLOP for each byte loaded, and the T4's arithmetic waits for DRAM.
//@ note Raise turns, and watch the estimated time: the extra arithmetic is nearly free until the kernel reaches the roof at about 50 turns, and only then does the time grow with it.
//@ question Twice the arithmetic on the same data: how much longer does it take?
//@ view roofline
//@ arch t4
//@ param turns = 4 in 1..512
__global__ void horner(float* y,
    float* x, int turns) {
  int i = blockIdx.x * 256
        + threadIdx.x;
  float at = x[i], sum = 1;
  for (int k = 0; k < turns; ++k)
    sum = fmaf(sum, at, 1);
  y[i] = sum;
}
//@ buffer float x[640 * 256]
//@ buffer float y[640 * 256]
//@ launch horner<<<640, 256>>>(y, x, turns)
//@ compiler builtin
