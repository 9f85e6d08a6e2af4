//@ title Two transposes, from a trace
//@ trace transpose/kernelslist.g
//@ array 0x7f4c80000000 float in[64][64]
//@ array 0x7f4c80004000 float out[64][64]
//@ array shared:0 float tile[32][32]
