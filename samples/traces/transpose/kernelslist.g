MemcpyHtoD,0x00007f4c80000000,16384
kernel-1.traceg
kernel-2.traceg
