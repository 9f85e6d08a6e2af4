//@ title Four floats at once
//@ note Each lane wants four neighbouring floats. Read one at a time, they make four requests that each name all 16 sectors.
//@ note Set VECTOR to 1: a float4 asks for the same bytes in one request. L1 hides the repeats from L2, but not the work of serving them.
//@ question The warp wants 512 bytes, which is 16 sectors. How many sectors do its four requests name?
//@ arch sm_90
//@ param VECTOR = 0 in 0..1
float* a;
float4* a4;
int t = threadIdx.x;
if (VECTOR) {
  float4 v = a4[t];
} else {
  for (int k = 0; k < 4; ++k)
    a[4 * t + k];
}
