//@ title Doubles and Kepler's bank mode
//@ note In 32-bit mode a double lies across two banks, so lanes 16 apart meet in the same pair and this padded column takes 2 wavefronts.
//@ note Switch the banks to 64-bit: each double has a bank to itself, and it takes 1. Only Kepler has this switch.
//@ note That Kepler serves a whole warp of doubles at once in 32-bit mode is our reading of NVIDIA's talks, not a measurement.
//@ question The tile is padded. Is its column free of conflicts?
//@ arch sm_35
//@ bank-mode 4
__shared__ double tile[32][33];
tile[threadIdx.x][0];
