// Sums of the decimal digits of a range of numbers.
__global__ void sumDigits(int* out, int each) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int k = 0; k < each; ++k)
        for (unsigned number = i * each + k; number > 0; number /= 10) sum += number % 10;
    out[i] = sum;
}
//@ buffer int out[262144]
//@ launch sumDigits<<<1024, 256>>>(out, 40)
