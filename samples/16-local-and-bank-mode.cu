//@ title The bank mode leaves local memory alone
//@ note On Kepler, L1 and shared memory are one piece of hardware. Switch the banks to 64-bit: the shared read falls from 2 wavefronts to 1, but the local double still takes 2 transactions, one for each 32-bit half.
//@ note NVIDIA defines the mode for shared memory only, and local interleaving as 32-bit. That the one does not affect the other is our inference.
//@ question In 64-bit mode, does a local double fit in one line?
//@ arch sm_35
//@ bank-mode 4
double mine[4];
__shared__ double ours[64];
mine[0];
ours[threadIdx.x + 1];
