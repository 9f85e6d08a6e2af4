//@ title Array of structs, struct of arrays
//@ note Reading one member of a 12-byte struct is a stride of three floats: y and z come along unasked, and a warp needs 12 sectors.
//@ note Set SOA to 1. With every x side by side, 4 sectors hold all that the warp wants.
//@ question What share of the bytes moved does the kernel use?
//@ arch sm_90
//@ param SOA = 0 in 0..1
struct Point { float x, y, z; };

__global__ void copyX(float* out,
    Point* p, float* x) {
  int i = threadIdx.x;
  if (SOA)
    out[i] = x[i];
  else
    out[i] = p[i].x;
}
//@ buffer float p[3 * 128]
//@ buffer float x[128]
//@ buffer float out[128]
//@ launch copyX<<<1, 128>>>(out, p, x)
//@ compiler builtin
