// A table of KB kilobytes, read in turn with a stream three times its size. STREAM: 0 plain, 1 .cs, 2 .cg, 3 .lu.
//@ param KB = 96 in 1..256
//@ param STREAM = 0 in 0..3
__global__ void mix(float* out, const float* table, const float* stream) {
    float sum = 0.0f;
    for (int pass = 0; pass < 4; ++pass) {
        for (int i = threadIdx.x; i < KB * 256; i += 256) sum += table[i];
        __syncthreads();
        for (int i = threadIdx.x; i < KB * 768; i += 256) {
            const float* s = stream + pass * KB * 768 + i;
            sum += STREAM == 1 ? __ldcs(s) : STREAM == 2 ? __ldcg(s) : STREAM == 3 ? __ldlu(s) : *s;
        }
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}
//@ buffer float table[KB * 256]
//@ buffer float stream[KB * 3072]
//@ buffer float out[256]
//@ launch mix<<<1, 256>>>(out, table, stream)
