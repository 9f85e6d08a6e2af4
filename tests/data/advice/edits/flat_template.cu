// The size of the array is a template's, so its padding must follow it.
template <int N> __global__ void red(float* o, const float* a) {
    __shared__ float s[N];
    unsigned t = threadIdx.x; s[t] = a[blockIdx.x * N + t]; __syncthreads();
    for (unsigned d = 1; d < N; d *= 2) { unsigned i = 2 * d * t; if (i + d < N) s[i] += s[i + d]; __syncthreads(); }
    if (t == 0) o[blockIdx.x] = s[0];
}
//@ kernel red<256>
// Real launch: red<1024><<<3, 1024>>>(z, x)
// Real launch: red<33><<<3, 33>>>(y, x)
