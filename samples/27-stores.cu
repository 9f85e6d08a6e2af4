//@ title Does a store stay in L1?
//@ note Every global store goes through to L2. From Volta on it also leaves a copy in L1, so the read that follows hits, as measured on an H100.
//@ note Switch to Fermi, where a store drops the line from L1 and the read goes to L2. Neither needs DRAM.
//@ question A warp reads back the line that it has just written. Where does it find it?
//@ arch sm_90
float* a;
a[threadIdx.x] = 1;
__syncthreads();
a[31 - threadIdx.x];
