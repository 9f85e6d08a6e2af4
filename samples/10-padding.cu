//@ title Padding a tile
//@ note With 32 floats in a row, a whole column lies in one bank: 32 wavefronts.
//@ note Set PAD to 1. Each row now starts one bank further on, and the column takes 1 wavefront, for 128 more bytes. PAD = 2 leaves a two-way conflict.
//@ question A row takes one wavefront. How many does a column take?
//@ arch sm_90
//@ param PAD = 0 in 0..8
__shared__ float
    tile[32][32 + PAD];
int t = threadIdx.x;
tile[0][t];  // a row
tile[t][0];  // a column
