//@ title Broadcast
//@ note Every lane here reads bank 0. Lanes that want the same word get it together, so only different words conflict.
//@ note With 1 word the warp takes 1 wavefront. Raise the number of words, and it takes one for each.
//@ question All 32 lanes read the same word of one bank. Is that a 32-way conflict?
//@ arch sm_90
//@ param words = 1 in 1..32
__shared__ float s[32 * 32];
s[threadIdx.x % words * 32];
