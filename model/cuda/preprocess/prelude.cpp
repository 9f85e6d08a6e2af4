#include "model/cuda/preprocess/prelude.h"

namespace warpscope::source {
namespace {

constexpr std::string_view kPreludeTypes = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t, ssize_t, clock_t;
typedef unsigned char uint8_t, uchar; typedef unsigned short uint16_t, ushort;
typedef unsigned uint32_t, uint; typedef unsigned long uint64_t, size_t, uintptr_t, ulong;

struct __align__(32) double4_32a { double x, y, z, w; };
struct __align__(32) long4_32a { long x, y, z, w; };
struct __align__(32) ulong4_32a { unsigned long x, y, z, w; };
typedef long4_32a longlong4_32a; typedef ulong4_32a ulonglong4_32a;
typedef double4 double4_16a; typedef long4 long4_16a; typedef ulong4 ulong4_16a;
typedef longlong4 longlong4_16a; typedef ulonglong4 ulonglong4_16a;

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
    dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    operator uint3() const { return {x, y, z}; }
};
const int warpSize = 32;

constexpr int CHAR_BIT = 8, CHAR_MIN = -128, CHAR_MAX = 127, UCHAR_MAX = 255;
constexpr int INT8_MIN = -128, INT8_MAX = 127, UINT8_MAX = 255;
constexpr int SHRT_MIN = -32768, SHRT_MAX = 32767, USHRT_MAX = 65535;
constexpr int INT16_MIN = -32768, INT16_MAX = 32767, UINT16_MAX = 65535;
constexpr int INT_MAX = 2147483647, INT_MIN = -INT_MAX - 1, RAND_MAX = 2147483647;
constexpr int INT32_MAX = INT_MAX, INT32_MIN = INT_MIN;
constexpr unsigned UINT_MAX = ~0u, UINT32_MAX = ~0u;
constexpr long LONG_MAX = ~0ul >> 1, LONG_MIN = -LONG_MAX - 1;
constexpr long LLONG_MAX = LONG_MAX, LLONG_MIN = LONG_MIN, INT64_MAX = LONG_MAX, INT64_MIN = LONG_MIN;
constexpr unsigned long ULONG_MAX = ~0ul, ULLONG_MAX = ~0ul, UINT64_MAX = ~0ul, SIZE_MAX = ~0ul;
constexpr float FLT_MAX = 0x1.fffffep127f, FLT_MIN = 0x1p-126f, FLT_EPSILON = 0x1p-23f;
constexpr double DBL_MAX = 0x1.fffffffffffffp1023, DBL_MIN = 0x1p-1022, DBL_EPSILON = 0x1p-52;
constexpr float INFINITY = 1.0f / 0.0f, NAN = 0.0f / 0.0f, HUGE_VALF = INFINITY;
constexpr float CUDART_INF_F = INFINITY, CUDART_NAN_F = NAN, CUDART_PI_F = 3.14159265f;
constexpr double HUGE_VAL = INFINITY, CUDART_INF = INFINITY;
constexpr double M_PI = 3.14159265358979323846, M_PI_2 = M_PI / 2, M_PI_4 = M_PI / 4;
constexpr double M_1_PI = 1 / M_PI, M_2_PI = 2 / M_PI, CUDART_PI = M_PI;
constexpr double M_E = 2.71828182845904523536, M_2_SQRTPI = 1.12837916709551257390;
constexpr double M_SQRT2 = 1.41421356237309504880, M_SQRT1_2 = M_SQRT2 / 2;
constexpr double M_LN2 = 0.693147180559945309417, M_LOG2E = 1 / M_LN2;
constexpr double M_LN10 = 2.30258509299404568402, M_LOG10E = 1 / M_LN10;
)";

constexpr std::string_view kPreludeIntegers = R"(
int __ffs(int x) { return 32 - __clz(x & -x); }
int __ffsll(long x) { return 64 - __clzll(x & -x); }
int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
unsigned __sad(int a, int b, unsigned c) { return max(a, b) - min(a, b) + c; }
unsigned __usad(unsigned a, unsigned b, unsigned c) { return max(a, b) - min(a, b) + c; }
int __hadd(int a, int b) { return ((long)a + b) >> 1; }
int __rhadd(int a, int b) { return ((long)a + b + 1) >> 1; }
unsigned __uhadd(unsigned a, unsigned b) { return ((long)a + b) >> 1; }
unsigned __urhadd(unsigned a, unsigned b) { return ((long)a + b + 1) >> 1; }
unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned n) {
    return ((size_t)hi << 32 | lo) << (n & 31) >> 32;
}
unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned n) {
    return ((size_t)hi << 32 | lo) >> (n & 31);
}
unsigned __byte_perm(unsigned a, unsigned b, unsigned s) {
    size_t all = (size_t)b << 32 | a;
    unsigned result = 0;
    for (int k = 0; k < 4; ++k) result |= (all >> (s >> 4 * k & 7) * 8 & 255) << 8 * k;
    return result;
}
int __dp4a(int a, int b, int c) {
    for (int k = 0; k < 32; k += 8) c += (char)(a >> k) * (char)(b >> k);
    return c;
}
unsigned __dp4a(unsigned a, unsigned b, unsigned c) {
    for (int k = 0; k < 32; k += 8) c += (a >> k & 255) * (b >> k & 255);
    return c;
}
int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
int __double2loint(double x) { return __double_as_longlong(x); }
double __hiloint2double(int hi, unsigned lo) { return __longlong_as_double((long)hi << 32 | lo); }
int __syncthreads_and(int p) { return __syncthreads_count(!p) == 0; }
int __syncthreads_or(int p) { return __syncthreads_count(p) != 0; }
template <class T> unsigned __match_all_sync(unsigned mask, T value, int* same) {
    *same = __match_any_sync(mask, value) == (mask & __activemask());
    return *same ? mask : 0;
}
template <class T> void swap(T& a, T& b) { T old = a; a = b; b = old; }
template <class T> T clamp(T x, T low, T high) { return min(max(x, low), high); }
)";

constexpr std::string_view kPreludeMath = R"(
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return fabs(x) == INFINITY; }
template <class T> bool isfinite(T x) { return fabs(x) < INFINITY; }
bool signbit(double x) { return __double_as_longlong(x) < 0; }
float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
float fdividef(float a, float b) { return a / b; }
float __frcp_rn(float x) { return 1 / x; }
double __drcp_rn(double x) { return 1 / x; }
float fdimf(float a, float b) { return fmaxf(a - b, 0); }
double fdim(double a, double b) { return fmax(a - b, 0.0); }
float ldexpf(float x, int n) { return x * exp2f(n); }
double ldexp(double x, int n) { return x * exp2(n); }
float frexpf(float x, int* n) {
    *n = x == 0 ? 0 : floor(log2(fabs((double)x))) + 1;
    return ldexp(x, -*n);
}
double frexp(double x, int* n) { *n = x == 0 ? 0 : floor(log2(fabs(x))) + 1; return ldexp(x, -*n); }
double scalbn(double x, int n) { return ldexp(x, n); }
float scalbnf(float x, int n) { return ldexpf(x, n); }
float modff(float x, float* whole) { *whole = truncf(x); return x - truncf(x); }
double modf(double x, double* whole) { *whole = trunc(x); return x - trunc(x); }
long lrintf(float x) { return rintf(x); }
long lrint(double x) { return rint(x); }
long lroundf(float x) { return roundf(x); }
long lround(double x) { return round(x); }
float sinpif(float x) { return sinf(x * CUDART_PI_F); }
float cospif(float x) { return cosf(x * CUDART_PI_F); }
double sinpi(double x) { return sin(x * M_PI); }
double cospi(double x) { return cos(x * M_PI); }
void sincosf(float x, float* s, float* c) { *s = sinf(x); *c = cosf(x); }
void __sincosf(float x, float* s, float* c) { *s = __sinf(x); *c = __cosf(x); }
void sincospif(float x, float* s, float* c) { sincosf(x * CUDART_PI_F, s, c); }
void sincos(double x, double* s, double* c) { *s = sin(x); *c = cos(x); }
float normcdff(float x) { return erfcf(-x * 0.70710678f) / 2; }
double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }
float rcbrtf(float x) { return 1 / cbrtf(x); }
float norm3df(float a, float b, float c) { return sqrtf(a * a + b * b + c * c); }
float rnorm3df(float a, float b, float c) { return rsqrtf(a * a + b * b + c * c); }

typedef float cufftReal; typedef float2 cuFloatComplex, cuComplex, cufftComplex; typedef double2 cuDoubleComplex;
float2 make_cuFloatComplex(float r, float i) { return {r, i}; }
float2 make_cuComplex(float r, float i) { return {r, i}; }
float cuCrealf(float2 z) { return z.x; }
float cuCimagf(float2 z) { return z.y; }
float2 cuCaddf(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
float2 cuCsubf(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
float cuCabsf(float2 z) { return sqrtf(z.x * z.x + z.y * z.y); }
float2 cuConjf(float2 z) { return {z.x, -z.y}; }
double2 make_cuDoubleComplex(double r, double i) { return {r, i}; }
double cuCreal(double2 z) { return z.x; }
double cuCimag(double2 z) { return z.y; }
double cuCabs(double2 z) { return sqrt(z.x * z.x + z.y * z.y); }
double2 cuCadd(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }
double2 cuCsub(double2 a, double2 b) { return {a.x - b.x, a.y - b.y}; }
double2 cuCmul(double2 a, double2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
float2 cuCmulf(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
)";

constexpr std::string_view kPreludeHalves = R"(
typedef __half half; typedef __nv_bfloat16 nv_bfloat16;
struct __align__(4) __half2 { half x, y; };
struct __align__(4) __nv_bfloat162 { nv_bfloat16 x, y; };
typedef __half2 half2; typedef __nv_bfloat162 nv_bfloat162;
half __hadd(half a, half b) { return a + b; }
nv_bfloat16 __hadd(nv_bfloat16 a, nv_bfloat16 b) { return a + b; }
template <class T> T __hsub(T a, T b) { return a - b; }
template <class T> T __hmul(T a, T b) { return a * b; }
template <class T> T __hdiv(T a, T b) { return a / b; }
template <class T> T __hneg(T a) { return -a; }
template <class T> T __habs(T a) { return fabs(a); }
template <class T> T __hmax(T a, T b) { return max(a, b); }
template <class T> T __hmin(T a, T b) { return min(a, b); }
template <class T> T __hfma(T a, T b, T c) { return fma(a, b, c); }
template <class T> bool __heq(T a, T b) { return a == b; }
template <class T> bool __hne(T a, T b) { return a != b; }
template <class T> bool __hlt(T a, T b) { return a < b; }
template <class T> bool __hle(T a, T b) { return a <= b; }
template <class T> bool __hgt(T a, T b) { return a > b; }
template <class T> bool __hge(T a, T b) { return a >= b; }
template <class T> T __hadd2(T a, T b) { return {a.x + b.x, a.y + b.y}; }
template <class T> T __hsub2(T a, T b) { return {a.x - b.x, a.y - b.y}; }
template <class T> T __hmul2(T a, T b) { return {a.x * b.x, a.y * b.y}; }
template <class T> T __h2div(T a, T b) { return {a.x / b.x, a.y / b.y}; }
template <class T> T __hmax2(T a, T b) { return {max(a.x, b.x), max(a.y, b.y)}; }
template <class T> T __hmin2(T a, T b) { return {min(a.x, b.x), min(a.y, b.y)}; }
template <class T> T __hfma2(T a, T b, T c) { return {fma(a.x, b.x, c.x), fma(a.y, b.y, c.y)}; }
template <class T> T h2exp(T a) { return {exp(a.x), exp(a.y)}; }
template <class T> float __low2float(T a) { return a.x; }
template <class T> float __high2float(T a) { return a.y; }
half2 operator+(half2 a, half2 b) { return __hadd2(a, b); }
half2 operator-(half2 a, half2 b) { return __hsub2(a, b); }
half2 operator*(half2 a, half2 b) { return __hmul2(a, b); }
half2 operator/(half2 a, half2 b) { return __h2div(a, b); }
half2& operator+=(half2& a, half2 b) { a = a + b; return a; }
half2& operator*=(half2& a, half2 b) { a = a * b; return a; }
half __low2half(half2 a) { return a.x; }
half __high2half(half2 a) { return a.y; }
half2 __half2half2(half a) { return {a, a}; }
half2 make_half2(half a, half b) { return {a, b}; }
half2 __halves2half2(half a, half b) { return {a, b}; }
half2 __float2half2_rn(float a) { return {a, a}; }
half2 __floats2half2_rn(float a, float b) { return {a, b}; }
half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
float2 __half22float2(half2 a) { return {a.x, a.y}; }
nv_bfloat162 __floats2bfloat162_rn(float a, float b) { return {a, b}; }
nv_bfloat162 __halves2bfloat162(nv_bfloat16 a, nv_bfloat16 b) { return {a, b}; }
nv_bfloat162 make_bfloat162(nv_bfloat16 a, nv_bfloat16 b) { return {a, b}; }
nv_bfloat162 __float2bfloat162_rn(float a) { return {a, a}; }
nv_bfloat162 __float22bfloat162_rn(float2 a) { return {a.x, a.y}; }
nv_bfloat162 __bfloat162bfloat162(nv_bfloat16 a) { return {a, a}; }
float2 __bfloat1622float2(nv_bfloat162 a) { return {a.x, a.y}; }
)";

// The functions are intrinsics. They are declared so that `tex2D<float>(` parses.
constexpr std::string_view kPreludeTextures = R"(
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t, CUtexObject, CUsurfObject;
struct __align__(128) CUtensorMap_st {
    unsigned long long __tensor, __1, __2, __3, __4, __5, __6, __7, __8, __9, __10, __11, __12, __13, __14, __15;
};
typedef CUtensorMap_st CUtensorMap;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
template <class T> T tex1Dfetch(); template <class T> T tex1D();
template <class T> T tex2D(); template <class T> T tex3D();
template <class T> T tex1DLayered(); template <class T> T tex2DLayered();
template <class T> T tex2Dgather(); template <class T> T surf1Dread();
template <class T> T surf2Dread(); template <class T> T surf3Dread();
template <class T> T surf1DLayeredread(); template <class T> T surf2DLayeredread();
template <class T> T surf1Dwrite(); template <class T> T surf2Dwrite();
template <class T> T surf3Dwrite(); template <class T> T surf1DLayeredwrite();
template <class T> T surf2DLayeredwrite();
)";

// One struct serves for the block and for its tiles, so that no class template is needed. Its
// members are constants wherever it is used, and the executor folds the tests on them.
constexpr std::string_view kPreludeGroups = R"(
namespace cooperative_groups {
struct thread_group {
    unsigned tile; // Zero for the whole block.
    static unsigned blockSize() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned blockRank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    unsigned first() const { return blockRank() % 32 / tile * tile; }
    unsigned mask() const { return ~0u >> (32 - tile) << first(); }
    unsigned size() const { return tile ? tile : blockSize(); }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return tile ? blockRank() % tile : blockRank(); }
    unsigned meta_group_rank() const { return blockRank() / tile; }
    unsigned meta_group_size() const { return (blockSize() + tile - 1) / tile; }
    dim3 group_index() const { return blockIdx; }
    dim3 thread_index() const { return threadIdx; }
    dim3 group_dim() const { return blockDim; }
    dim3 dim_threads() const { return blockDim; }
    void sync() const { if (tile) __syncwarp(); else __syncthreads(); }
    template <class T> T shfl(T v, int k) const { return __shfl_sync(mask(), v, k, tile); }
    template <class T> T shfl_up(T v, int k) const { return __shfl_up_sync(mask(), v, k, tile); }
    template <class T> T shfl_down(T v, int k) const { return __shfl_down_sync(mask(), v, k, tile); }
    template <class T> T shfl_xor(T v, int k) const { return __shfl_xor_sync(mask(), v, k, tile); }
    unsigned ballot(int p) const { return (__ballot_sync(~0u, p) & mask()) >> first(); }
    int any(int p) const { return ballot(p) != 0; }
    int all(int p) const { return ballot(!p) == 0; }
    template <class T> unsigned match_any(T v) const {
        return (__match_any_sync(~0u, v) & mask()) >> first();
    }
};
typedef thread_group thread_block;
template <unsigned Size, class Parent = void> using thread_block_tile = thread_group;
thread_block this_thread_block() { return {0}; }
thread_group this_thread() { return {1}; }
template <unsigned Size> thread_group tiled_partition(thread_group) {
    __warpscope_require(Size <= 32, "A tile of more than 32 threads");
    return {Size};
}
thread_group tiled_partition(thread_group, unsigned size) { return {size}; }
void sync(thread_group group) { group.sync(); }
void synchronize(thread_group group) { group.sync(); }

struct grid_group {
    static size_t num_blocks() { return (size_t)gridDim.x * gridDim.y * gridDim.z; }
    static size_t block_rank() {
        return ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static size_t size() { return num_blocks() * thread_group::blockSize(); }
    static size_t num_threads() { return size(); }
    static size_t thread_rank() {
        return block_rank() * thread_group::blockSize() + thread_group::blockRank();
    }
};
grid_group this_grid() { return {}; }

struct sum_of { template <class T> T operator()(T a, T b) const { return a + b; } };
struct least_of { template <class T> T operator()(T a, T b) const { return min(a, b); } };
struct most_of { template <class T> T operator()(T a, T b) const { return max(a, b); } };
template <class T> using plus = sum_of;
template <class T> using less = least_of;
template <class T> using greater = most_of;
template <class T, class Combine> T reduce(thread_group tile, T value, Combine combine) {
    for (int gap = tile.size() / 2; gap > 0; gap /= 2)
        value = combine(value, tile.shfl_xor(value, gap));
    return value;
}
}
)";

} // namespace

const std::vector<Item>& preludeItems() {
    static const Tokens tokens = [] {
        std::string text;
        for (const std::string_view part : {kPreludeTypes, kPreludeIntegers, kPreludeMath,
                                            kPreludeHalves, kPreludeTextures, kPreludeGroups})
            text += part;
        return tokenize(text, kPreludeFile);
    }();
    static const std::vector<Item> items = splitItems(tokens);
    return items;
}

} // namespace warpscope::source
