//@ title Off by one
//@ note Shift a perfect read by one float, then change the GPU. The first CUDA GPU gives up and serves each lane alone: 32 transactions.
//@ note GT200 needs 3, Fermi 2 lines, and from Maxwell to Blackwell it takes 5 sectors where 4 would do.
//@ note Slide the offset to find the shifts that cost nothing on each.
//@ question One warp reads 32 neighbouring floats, starting one float late. How many transactions does a G80 need?
//@ arch sm_10
//@ param offset = 1 in 0..32
float* a;
// Neighbours, but not aligned
a[threadIdx.x + offset];
