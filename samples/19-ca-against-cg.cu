//@ title ca against cg on scattered reads
//@ note With ca, each miss in Fermi's L1 fetches a whole line: 128 sectors from L2 and from DRAM, for 32 floats. Switch -dlcm to cg: only the 32 wanted sectors move, though the lanes still take 32 turns.
//@ note The saving at L2 is documented. That at DRAM assumes that L2 fills sector by sector. From Pascal on, the unit is a sector either way.
//@ question What does cg save: transactions, L2 traffic or DRAM traffic?
//@ arch sm_20
//@ dlcm ca
float* a;
// A line for each lane
a[threadIdx.x * 13 % 32 * 32];
