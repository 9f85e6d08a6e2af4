//@ title Every other float
//@ note Memory moves in 32-byte sectors, wanted or not. At stride 2 half of each sector is wasted, so the warp needs 8 sectors, not 4.
//@ note At stride 8 every lane has a sector to itself, and the count stops at 32. Switch to Fermi, which moves whole lines: there it grows until stride 32.
//@ question At which stride does the number of sectors stop growing?
//@ arch sm_90
//@ param stride = 2 in 1..32
float* a;
// Gaps between the lanes
a[threadIdx.x * stride];
