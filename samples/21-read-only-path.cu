//@ title The read-only path
//@ note By default Kepler's L1 keeps no global data, so four passes over a table go to L2 four times: 128 sectors.
//@ note Set LDG to 1. The loads go through the read-only cache, a separate one that leaves L1 to local memory, and only the first pass reaches L2: 32 sectors. From Maxwell on, the two caches are one.
//@ question A warp reads the same kilobyte four times on a K40. How often does it come from L2?
//@ arch sm_35
//@ param LDG = 0 in 0..1
float* table;
for (int n = 0; n < 4; ++n) {
  for (int k = 0; k < 8; ++k) {
    int at = k * 32 + lane;
    if (LDG)
      __ldg(&table[at]);
    else
      table[at];
  }
}
