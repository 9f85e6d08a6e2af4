//@ title float4 goes in phases
//@ note The banks yield 128 bytes per wavefront, so a warp of float4 goes eight lanes at a time. Its 4 wavefronts are the ideal, not a conflict.
//@ note Only lanes of one phase can conflict. Stride 2 takes 8 wavefronts, and stride 8 takes 32.
//@ question Lanes 0 and 8 want different words of the same banks. Do they conflict?
//@ arch sm_90
//@ param stride = 1 in 1..9
__shared__ float4 s[32 * 9];
int t = threadIdx.x;
float4 v = s[t * stride];
