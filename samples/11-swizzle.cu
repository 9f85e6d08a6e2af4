//@ title Swizzling a tile
//@ note Set SWIZZLE to 1 to keep element (row, col) at column col ^ row. Each row is shuffled in its own way, so a column is spread over all 32 banks.
//@ note Rows and columns then take 1 wavefront each, and unlike padding it costs no memory. Every access must use the same rule.
//@ question Can a column be free of conflicts in a tile without padding?
//@ arch sm_90
//@ param SWIZZLE = 0 in 0..1
//@ param k = 5 in 0..31
__shared__ float tile[32][32];
int t = threadIdx.x;
int col = SWIZZLE ? t ^ k : t;
tile[k][col];  // row k
col = SWIZZLE ? k ^ t : k;
tile[t][col];  // column k
