//@ title LocalArray[0] against LocalArray[threadIdx.x]
//@ note Local memory is interleaved: element 0 of all 32 lanes fills one line, element 1 the next. So the rule of global memory is turned around.
//@ note One index for the whole warp takes 1 transaction, and the lane's own index takes 32. Lower the number of indices to see the steps between.
//@ question Which of the two accesses is coalesced?
//@ arch sm_35
//@ param indices = 32 in 1..32
float LocalArray[32];
LocalArray[0];
LocalArray[threadIdx.x % indices];
