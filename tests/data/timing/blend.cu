// Two pictures of four bytes a pixel are blended.
__global__ void blend(uchar4* out, const uchar4* a, const uchar4* b, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    uchar4 p = a[i], q = b[i];
    out[i] = make_uchar4((p.x + q.x) / 2, (p.y + q.y) / 2, (p.z + q.z) / 2, 255);
}
//@ buffer unsigned a[3840 * 2160]
//@ buffer unsigned b[3840 * 2160]
//@ buffer unsigned out[3840 * 2160]
//@ launch blend<<<16200, 512>>>((uchar4*)out, (uchar4*)a, (uchar4*)b, 3840 * 2160)
