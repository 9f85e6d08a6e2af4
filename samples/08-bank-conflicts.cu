//@ title Bank conflicts
//@ note Shared memory has 32 banks, and word n lies in bank n % 32. A bank yields one word per wavefront, so lanes that want different words of one bank take turns.
//@ note Stride 2 takes 2 wavefronts and stride 32 takes 32. Every odd stride takes 1.
//@ question Which is slower, stride 2 or stride 3?
//@ arch sm_90
//@ param stride = 2 in 1..33
__shared__ float s[32 * 33];
s[threadIdx.x * stride];
