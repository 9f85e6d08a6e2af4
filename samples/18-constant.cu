//@ title Constant memory: one address against 32
//@ note The constant cache serves one address at a time, to every lane that wants it. The pattern that is perfect for global memory is the worst one here: 32 turns.
//@ note Lower the number of addresses to 1, and it takes one.
//@ question The lanes read 32 neighbouring constants. How many turns does that take?
//@ arch sm_90
//@ param addresses = 32 in 1..32
__constant__ float weights[32];
weights[threadIdx.x % addresses];
