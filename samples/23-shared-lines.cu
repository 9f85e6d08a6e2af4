//@ title Warps share one L1
//@ note All the warps of an SM use the same L1, so one warp's miss is the next one's hit. Here four warps want each line, and three of them find it there: 75%.
//@ note The Warps view shows whose line each of them hit. Set share to 1, and nobody helps anybody.
//@ question No warp reads twice. Can any of them hit in L1?
//@ arch sm_20
//@ param share = 4 in 1..8
//@ block 256
float* a;
// `share` threads a float
a[threadIdx.x / share];
