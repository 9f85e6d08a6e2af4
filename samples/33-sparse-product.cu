//@ title A sparse product
//@ note With one lane for each row, neighbouring lanes read values a whole row apart: 32 sectors a request.
//@ note Raise LANES, the lanes that share a row. At 8, 16 or 32, they use every sector of value and column in full: 4 a request. The reads of x stay scattered, because the data decides where they go.
//@ question Each lane reads its row from start to end, in order. Is that coalesced?
//@ arch sm_90
//@ param LANES = 1 in 1..32
__global__ void spmv(float* y,
    int* start, int* column,
    float* value, float* x) {
  int i = blockIdx.x * 64
        + threadIdx.x;
  int row = i / LANES;
  int k = start[row] + i % LANES;
  int end = start[row + 1];
  float sum = 0;
  for (; k < end; k += LANES)
    sum += value[k] * x[column[k]];
  atomicAdd(&y[row], sum);
}
//@ buffer int start[65] = i * 32
//@ buffer int column[2048] = i * 389 % 1021
//@ buffer float value[2048] = 1
//@ buffer float x[1021] = i
//@ buffer float y[64]
//@ launch spmv<<<LANES, 64>>>(y, start, column, value, x)
//@ compiler builtin
