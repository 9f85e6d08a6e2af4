//@ title Hiding latency
//@ note Each thread follows a chain in which every address needs the load before it. In the Cycles view, a warp runs for a few cycles and then waits hundreds for DRAM, and 4 warps keep only 512 bytes in flight.
//@ note Raise WARPS. The time grows far less than the bytes, because the waits overlap, until enough is in flight to fill DRAM. That is Little's law: bandwidth times latency. LOADS gets there with fewer warps, by giving each thread several chains.
//@ question Eight times the warps read eight times the bytes. Does that take eight times as long?
//@ view cycles
//@ arch gtx1080
//@ param WARPS = 4 in 1..64
//@ param LOADS = 1 in 1..4
#define PARTS (WARPS > 32 ? 2 : 1)
#define THREADS (WARPS / PARTS * 32)
#define ALL (20 * PARTS * THREADS)
__global__ void chase(int* out,
    int* next) {
  int i = blockIdx.x * THREADS
        + threadIdx.x;
  int a = i, b = a + ALL;
  int c = b + ALL, d = c + ALL;
  for (int s = 0; s < 8; ++s) {
    a = next[a];
    if (LOADS > 1) b = next[b];
    if (LOADS > 2) c = next[c];
    if (LOADS > 3) d = next[d];
  }
  out[i] = a + b + c + d;
}
//@ buffer int next[32 * ALL] = i + 4 * ALL
//@ buffer int out[ALL]
//@ launch chase<<<20 * PARTS, THREADS>>>(out, next)
//@ compiler builtin
