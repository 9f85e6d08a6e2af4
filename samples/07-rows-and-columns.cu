//@ title Which way does a warp lie?
//@ note A warp is 32 threads in order of threadIdx.x. With x as the row, its lanes walk down a column, each in a line of its own: 32 sectors.
//@ note Set X_IS_COLUMN to 1 and they walk along a row: 4 sectors. The block reads the same matrix either way.
//@ question The block reads every element once. Does it matter which thread reads which?
//@ arch sm_90
//@ param X_IS_COLUMN = 0 in 0..1
//@ block 32,32
float* matrix;
int x = threadIdx.x;
int y = threadIdx.y;
int row = X_IS_COLUMN ? y : x;
int col = X_IS_COLUMN ? x : y;
matrix[row * 32 + col];
