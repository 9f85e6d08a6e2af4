// Measures the figures of a GPU file that the clock uses, one small kernel for each. Build it with
// `nvcc -arch=sm_90 -std=c++17 probes.cu`. It prints a name and a number on each line.
//
// Every kernel takes a number of steps, and is timed with that number and with twice as many. The
// difference leaves out the launch.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>

constexpr size_t kBytes = size_t{2} << 30, kFlushBytes = size_t{256} << 20;
char *memory, *flushed;
int sms;
double cyclesPerMs;

__device__ unsigned mix(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}
__device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned threads() { return gridDim.x * blockDim.x; }
__device__ unsigned sharedAddress(const void* p) { return (unsigned)__cvta_generic_to_shared(p); }
/// Keeps a value alive without storing it.
template <typename T> __device__ void keep(char* p, T value) {
    if (value == T(123456789)) *(T*)p = value;
}

__global__ void touch(char* p, size_t bytes) {
    int sum = 0;
    for (size_t at = thread() * size_t{16}; at < bytes; at += threads() * size_t{16}) sum += __ldcg((int4*)(p + at)).x;
    keep(p, sum);
}

/// Cycles for each step. L2 starts with nothing of `memory` but its first `warmBytes`.
template <typename Launch> double timeOf(int steps, size_t warmBytes, Launch launch) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    float best[2] = {1e9f, 1e9f};
    for (int turn = 0; turn < 6; ++turn) {
        touch<<<1024, 256>>>(flushed, kFlushBytes);
        // From different SMs, so that both partitions of L2 hold it.
        for (int pass = 0; pass < 8 && warmBytes > 0; ++pass) touch<<<97 + 13 * pass, 256>>>(memory, warmBytes);
        cudaEventRecord(start);
        launch(steps << turn % 2);
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        float ms;
        cudaEventElapsedTime(&ms, start, stop);
        best[turn % 2] = std::min(best[turn % 2], ms);
    }
    if (cudaError_t error = cudaGetLastError()) printf("error %s\n", cudaGetErrorString(error));
    return (best[1] - best[0]) * cyclesPerMs / steps;
}

void print(const std::string& name, double value) { printf("%s %.2f\n", name.c_str(), value); }
std::string n(int number) { return "_" + std::to_string(number); }

__global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

// Arithmetic. CHAINS independent chains of 16 instructions each make a step.
enum Kind { Fma, Integer, Logic, Double, Special, Convert, Shuffle, Tensor, Barrier, Kinds };
const char* kKindNames[] = {"fma", "imad", "logic", "double", "special", "convert", "shuffle", "mma", "barrier"};

template <int KIND, int CHAINS> __global__ void arithmetic(char* p, int steps, int one) {
    float f[CHAINS][4];
    double d[CHAINS];
    int i[CHAINS];
    for (int c = 0; c < CHAINS; ++c) d[c] = f[c][0] = f[c][1] = f[c][2] = f[c][3] = i[c] = threadIdx.x + c;
    const float real = one;
#pragma unroll 1
    for (int s = 0; s < steps; ++s)
#pragma unroll
        for (int k = 0; k < 16 * CHAINS; ++k) {
            const int c = k % CHAINS;
            if (KIND == Fma) f[c][0] = f[c][0] * real + real;
            if (KIND == Integer) i[c] = i[c] * i[c] + one;
            if (KIND == Logic) i[c] = __funnelshift_l(i[c], i[c], one);
            if (KIND == Double) d[c] = d[c] * d[c] + 0.5;
            if (KIND == Special) asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(f[c][0]));
            if (KIND == Convert) i[c] = __float2int_rn(__int_as_float(i[c]));
            if (KIND == Shuffle) i[c] = __shfl_sync(~0u, i[c], i[c]);
            if (KIND == Barrier) __syncthreads();
            if (KIND == Tensor)
                asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                             : "+f"(f[c][0]), "+f"(f[c][1]), "+f"(f[c][2]), "+f"(f[c][3]) : "r"(one));
        }
    for (int c = 0; c < CHAINS; ++c) keep(p, f[c][0] + f[c][3] + i[c] + d[c]);
}

__global__ void emptyLoop(int steps) {
#pragma unroll 1
    for (int s = 0; s < steps; ++s) asm volatile("membar.cta;" ::: "memory");
}
__global__ void shortLoop(char* p, int steps, float one) {
    float x = threadIdx.x;
#pragma unroll 1
    for (int s = 0; s < steps; ++s) x = x * one + one;
    keep(p, x);
}

template <int KIND> void measureArithmetic() {
    const std::string name = kKindNames[KIND];
    print(name + "_latency", timeOf(2000, 0, [](int s) { arithmetic<KIND, 1><<<1, 32>>>(memory, s, 1); }) / 16);
    print(name + "_cycles_per_sm", timeOf(200, 0, [](int s) { arithmetic<KIND, 4><<<1, 1024>>>(memory, s, 1); }) / 64 / 32);
    if constexpr (KIND + 1 < Kinds) measureArithmetic<KIND + 1>();
}

// L1 and shared memory. Lane n is at n / SHARERS * stride bytes.
enum Access { SharedLoad, SharedStore, SharedAtomic, GlobalLoad, Matrix, Constant, Accesses };
const char* kAccessNames[] = {"shared_load", "shared_store", "shared_atomic", "l1_load", "ldmatrix", "constant"};
__constant__ int constants[4096];

template <int ACCESS, int WORDS, bool CHAINED> __global__ void onChip(char* p, int steps, int stride, int sharers) {
    __shared__ int4 tile[1024];
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) tile[k] = {};
    __syncthreads();
    unsigned at = threadIdx.x % 32 / sharers * stride + (ACCESS == GlobalLoad || ACCESS == Constant ? 0 : sharedAddress(tile));
    unsigned long long address = (unsigned long long)p + at;
    unsigned sum = 0;
#pragma unroll 1
    for (int s = 0; s < steps; ++s) {
#pragma unroll
        for (int k = 0; k < 16; ++k) {
            unsigned v[4] = {};
            const unsigned to = at + k * 512;
            if (ACCESS == SharedLoad && WORDS == 1) asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(v[0]) : "r"(to));
            if (ACCESS == SharedLoad && WORDS == 2) asm volatile("ld.volatile.shared.v2.u32 {%0,%1}, [%2];" : "=r"(v[0]), "=r"(v[1]) : "r"(to));
            if (ACCESS == SharedLoad && WORDS == 4) asm volatile("ld.volatile.shared.v4.u32 {%0,%1,%2,%3}, [%4];" : "=r"(v[0]), "=r"(v[1]), "=r"(v[2]), "=r"(v[3]) : "r"(to));
            if (ACCESS == SharedStore && WORDS == 1) asm volatile("st.volatile.shared.u32 [%0], %1;" :: "r"(to), "r"(s));
            if (ACCESS == SharedStore && WORDS == 4) asm volatile("st.volatile.shared.v4.u32 [%0], {%1,%1,%1,%1};" :: "r"(to), "r"(s));
            if (ACCESS == SharedAtomic) asm volatile("atom.shared.add.u32 %0, [%1], %2;" : "=r"(v[0]) : "r"(to), "r"(sum));
            if (ACCESS == Matrix) asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(v[0]), "=r"(v[1]), "=r"(v[2]), "=r"(v[3]) : "r"(to) : "memory");
            if (ACCESS == GlobalLoad && WORDS == 1) asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(v[0]) : "l"(address + k * 512) : "memory");
            if (ACCESS == GlobalLoad && WORDS == 4) asm volatile("ld.global.ca.v4.u32 {%0,%1,%2,%3}, [%4];" : "=r"(v[0]), "=r"(v[1]), "=r"(v[2]), "=r"(v[3]) : "l"(address + k * 512) : "memory");
            if (ACCESS == Constant) v[0] = *(const int*)((const char*)constants + at + k * 4);
            if (CHAINED) at += v[0], address ^= v[0];
            else sum |= v[0] | v[1] | v[2] | v[3];
        }
        at += sum, address += sum;
    }
    keep(p, at + (unsigned)address);
}

template <int ACCESS, int WORDS> void measureOnChip(int stride, int sharers = 1) {
    const std::string name = kAccessNames[ACCESS] + n(4 * WORDS) + "_stride" + n(stride) + "_sharers" + n(sharers);
    if (ACCESS != SharedStore)
        print(name + "_latency", timeOf(500, 0, [&](int s) { onChip<ACCESS, WORDS, true><<<1, 32>>>(memory, s, stride, sharers); }) / 16);
    print(name + "_cycles_per_sm", timeOf(200, 0, [&](int s) { onChip<ACCESS, WORDS, false><<<1, 1024>>>(memory, s, stride, sharers); }) / 16 / 32);
}

// L2 and DRAM. Groups of `lanes` lanes share a place, and the places are `placeBytes` apart: in
// order, or drawn at random from the first `bytes`.
struct Pattern {
    int lanes, laneBytes, placeBytes;
    size_t bytes;
    bool random;
    int activeLanes = 32;

    __device__ unsigned first() const {
        const unsigned place = thread() / lanes;
        return (random ? mix(place) : place) * placeBytes + thread() % lanes * laneBytes;
    }
    __device__ unsigned stride() const { return (random ? mix(~(thread() / lanes)) | 1 : threads() / lanes) * placeBytes; }
};
enum Operation { Load, Store, Copy, Reduce, ReduceFloat, Atomic, Nothing };

/// Each step waits for all of its LOADS requests.
template <int OPERATION, typename T, int LOADS> __global__ void offChip(char* p, int steps, Pattern pattern) {
    if (threadIdx.x % 32 >= pattern.activeLanes) return;
    unsigned zero = 0, next = pattern.first();
    const unsigned stride = pattern.stride(), mask = pattern.bytes - 1;
#pragma unroll 1
    for (int s = 0; s < steps; ++s) {
        unsigned at[LOADS];
        T values[LOADS] = {};
#pragma unroll
        for (int k = 0; k < LOADS; ++k) at[k] = (next += stride) & mask;
#pragma unroll
        for (int k = 0; k < LOADS; ++k) {
            char* q = p + (at[k] | zero);
            if (OPERATION == Nothing) *(unsigned*)&values[k] = (size_t)q >> 62;
            if (OPERATION == Load || OPERATION == Copy) values[k] = __ldcg((T*)q);
            if (OPERATION == Store) *(T*)q = values[k];
            if (OPERATION == Reduce) asm volatile("red.global.add.u32 [%0], %1;" :: "l"(q), "r"(threadIdx.x >> 10));
            if (OPERATION == ReduceFloat) asm volatile("red.global.add.f32 [%0], %1;" :: "l"(q), "f"(__int_as_float(threadIdx.x >> 10)));
            if (OPERATION == Atomic) asm volatile("atom.global.add.u32 %0, [%1], %2;" : "=r"(*(int*)&values[k]) : "l"(q), "r"(threadIdx.x >> 10));
        }
#pragma unroll
        for (int k = 0; k < LOADS; ++k) {
            if (OPERATION == Copy) *(T*)(p + kBytes / 2 + at[k]) = values[k];
            else
                for (int word = 0; word < sizeof(T) / 4; ++word) zero |= ((unsigned*)&values[k])[word];
        }
    }
    keep(p, zero);
}

constexpr size_t kInL2 = 8 << 20, kInDram = kBytes / 2;

template <int OPERATION, typename T, int LOADS> double cyclesPerStep(int blocks, int warps, Pattern pattern) {
    const double placesPerStep = 32.0 * blocks * warps * LOADS / pattern.lanes;
    // In DRAM, few enough that hardly any place comes twice while L2 still has it.
    const int steps = pattern.bytes > kInL2 ? std::clamp<int>(pattern.bytes / 2 / pattern.placeBytes / placesPerStep, 2, 1000) : pattern.bytes < 4096 && blocks > 1 ? 4 : 200;
    return timeOf(steps, pattern.bytes > kInL2 ? 0 : kInL2, [&](int s) { offChip<OPERATION, T, LOADS><<<blocks, 32 * warps>>>(memory, s, pattern); });
}

template <int OPERATION, typename T> void measureRate(const std::string& name, Pattern pattern) {
    const double places = 2.0 * 32 * 4 * pattern.activeLanes / std::min(pattern.lanes, pattern.activeLanes);
    print(name + "_places_per_kilocycle", 1000 * sms * places / cyclesPerStep<OPERATION, T, 4>(2 * sms, 32, pattern));
    print(name + "_places_per_kilocycle_of_one_sm", 1000 * places / cyclesPerStep<OPERATION, T, 8>(1, 32, pattern));
}

void measureOffChip(const std::string& level, size_t bytes) {
    for (int lines : {1, 2, 4, 8, 16, 32})
        print(level + "_latency_of_lines" + n(lines), cyclesPerStep<Load, int, 1>(1, 1, {32 / lines, 4, 128, bytes, true}));
    print(level + "_latency_of_adjacent_lines_4", cyclesPerStep<Load, int4, 1>(1, 1, {32, 16, 512, bytes, true}));
    print(level + "_latency_of_adjacent_lines_32", cyclesPerStep<Load, int, 1>(1, 1, {32, 128, 4096, bytes, true}));
    print(level + "_latency_in_order", cyclesPerStep<Load, int, 1>(1, 1, {32, 4, 128, bytes, false}));
    print(level + "_atomic_latency", cyclesPerStep<Atomic, int, 1>(1, 1, {32, 4, 128, bytes, true}));
    for (int warps : {1, 4, 8, 16, 32, 64}) {
        const int blocks = warps > 32 ? 2 * sms : sms, each = std::min(warps, 32);
        print(level + "_loaded_latency_128_warps" + n(warps), cyclesPerStep<Load, int, 1>(blocks, each, {32, 4, 128, bytes, false}));
        print(level + "_loaded_latency_512_warps" + n(warps), cyclesPerStep<Load, int4, 1>(blocks, each, {32, 16, 512, bytes, false}));
    }
    for (bool random : {false, true}) {
        const std::string name = level + (random ? "_random" : "_ordered");
        measureRate<Load, int4>(name + "_load_512", {32, 16, 512, bytes, random});
        measureRate<Load, int4>(name + "_load_256", {16, 16, 256, bytes, random});
        measureRate<Load, int4>(name + "_load_128", {8, 16, 128, bytes, random});
        measureRate<Load, int4>(name + "_load_64_of_128", {4, 16, 128, bytes, random});
        measureRate<Load, int>(name + "_load_4_of_128", {1, 4, 128, bytes, random});
        measureRate<Store, int4>(name + "_store_512", {32, 16, 512, bytes, random});
        measureRate<Store, int>(name + "_store_128", {32, 4, 128, bytes, random});
        measureRate<Store, int>(name + "_store_32_of_128", {8, 4, 128, bytes, random});
        measureRate<Store, int>(name + "_store_4_of_128", {1, 4, 128, bytes, random});
        measureRate<Store, int>(name + "_store_4_of_32", {1, 4, 32, bytes, random});
        measureRate<Reduce, int>(name + "_reduce_128", {32, 4, 128, bytes, random});
        measureRate<Reduce, int>(name + "_reduce_4_of_128", {1, 4, 128, bytes, random});
    }
    if (bytes == kInDram) measureRate<Copy, int4>("dram_copy_512", {32, 16, 512, bytes, false});
}

/// What one SM reads has been read once, or written, by SMs all over the GPU.
template <int OPERATION> void measureHandOver(const std::string& name) {
    const Pattern all{32, 16, 512, kInL2, false};
    const auto afterOthers = [&](auto launch) {
        return [=](int s) { offChip<OPERATION, int4, 4><<<128, 1024>>>(memory, 1, all), launch(s); };
    };
    print(name + "_latency", timeOf(500, 0, afterOthers([](int s) { offChip<Load, int, 1><<<1, 32>>>(memory, s, {32, 4, 128, kInL2, true}); })));
    print(name + "_lines_per_kilocycle", 1000.0 * sms * 32 * 4 / timeOf(1, 0, afterOthers([](int s) { offChip<Load, int4, 1><<<sms, 1024>>>(memory + 512 * 77, 2 * s - 1, {32, 16, 512, kInL2, false}); })) * 2);
}

/// Each warp stores to the same few lines again and again, as spills do.
__global__ void storeLocally(char* p, int steps) {
    volatile int frame[8];
#pragma unroll 1
    for (int s = 0; s < steps; ++s)
#pragma unroll
        for (int k = 0; k < 8; ++k) frame[(k + (steps >> 20)) & 7] = s;
    keep(p, frame[steps & 7] + 0);
}

/// Two stores in a row to the same lines. If they join, a step takes as long as with one.
template <int STORES> __global__ void storeNeighbours(char* p, int steps, int lines) {
#pragma unroll 1
    for (int s = 0; s < steps; ++s) {
        float* q = (float*)p + (thread() + s * threads()) % (1 << 18) * lines;
        for (int k = 0; k < STORES; ++k) q[k] = s;
    }
}

void measureNeighbouringStores() {
    for (int lines = 2; lines <= 8; ++lines)
        print("two_stores_against_one_of_lines" + n(lines),
              timeOf(50, kInL2, [&](int s) { storeNeighbours<2><<<8 * sms, 256>>>(memory, s, lines); }) /
                  timeOf(50, kInL2, [&](int s) { storeNeighbours<1><<<8 * sms, 256>>>(memory, s, lines); }));
}

void measureHotLines() {
    for (int bytes : {128, 256, 512, 1024, 4096, 16384, 65536}) {
        const size_t span = bytes;
        measureRate<Reduce, int>("hot_reduce_lines_in" + n(bytes), {32, 4, 128, span, true});
        measureRate<Reduce, int>("hot_reduce_words_in" + n(bytes), {1, 4, 4, span, true, 1});
        measureRate<ReduceFloat, int>("hot_float_lanes_in" + n(bytes), {1, 4, 4, span, true});
        measureRate<Load, int>("hot_load_lines_in" + n(bytes), {32, 4, 128, span, true});
    }
    measureRate<Reduce, int>("hot_reduce_word", {1, 4, 4, 4, true, 1});
    measureRate<ReduceFloat, int>("hot_float_word", {1, 4, 4, 4, true, 1});
    measureRate<ReduceFloat, int>("hot_float_word_of_32_lanes", {1, 4, 4, 4, true});
    measureRate<Atomic, int>("hot_atomic_word", {1, 4, 4, 4, true, 1});
    measureRate<Store, int>("hot_store_word", {1, 4, 4, 4, true, 1});
}

/// Each step reads four constants, STRIDE bytes apart, of `places` in all. The blocks of an SM start
/// about `apart` places apart. The assembler makes operands of what it knows all lanes to share.
template <bool OPERANDS, int STRIDE> __global__ void readConstants(char* p, int steps, int places, int apart) {
    const float* floats = (const float*)constants + (OPERANDS ? 0 : threadIdx.x >> 10);
    float sum = threadIdx.x;
#pragma unroll 1
    for (int s = 0; s < steps; ++s) {
        const unsigned at = ((blockIdx.x >> 7) * apart + 4 * s & places - 4) * (STRIDE / 4);
        for (int k = 0; k < 4; ++k) sum += floats[at + k * STRIDE / 4];
    }
    ((float*)p)[thread()] = sum;
}

template <int STRIDE> void measureConstants() {
    for (int bytes : {256, 512, 1024, 2048, 4096, 16384})
        for (int warps : {1, 32}) {
            const std::string name = "constant_stride" + n(STRIDE) + "_in" + n(bytes) + "_warps" + n(warps);
            const int places = bytes / STRIDE, apart = std::max(4, places / warps / 4 * 4);
            print(name + "_operand_of_one_sm", timeOf(1024, 0, [&](int s) { readConstants<true, STRIDE><<<1, 32 * warps>>>(memory, s, places, 0); }) / 4);
            print(name + "_operand", timeOf(1024, 0, [&](int s) { readConstants<true, STRIDE><<<sms * warps, 32>>>(memory, s, places, apart); }) / 4);
            print(name + "_load", timeOf(1024, 0, [&](int s) { readConstants<false, STRIDE><<<sms * warps, 32>>>(memory, s, places, apart); }) / 4);
        }
}

/// Straight code that reads BYTES of constants, each at an address that is part of its instruction.
template <int BYTES> __global__ void readFixedConstants(char* p) {
    float x = threadIdx.x, sum = 0;
#pragma unroll
    for (int k = 0; k < BYTES / 4; ++k) sum = sum * x + ((const float*)constants)[k];
    keep(p, sum);
}

template <int BYTES> void measureFixedConstants() {
    print("fixed_constant_in" + n(BYTES) + "_cycles_per_sm",
          timeOf(8, 0, [](int s) { readFixedConstants<BYTES><<<8 * sms * s, 256>>>(memory); }) / 64 / (BYTES / 4));
    if constexpr (BYTES < 8192) measureFixedConstants<2 * BYTES>();
}

/// Each step has four shared loads, and then four that no lane makes, or a barrier, or nothing.
template <int MORE> __global__ void besideLoads(char* p, int steps, int never) {
    __shared__ int tile[1024];
    const unsigned at = sharedAddress(tile + threadIdx.x);
    unsigned sum = 0, v[8] = {};
#pragma unroll 4
    for (int s = 0; s < steps; ++s) {
        for (int k = 0; k < 4; ++k) asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(v[k]) : "r"(at + 128 * k));
        for (int k = 4; k < 8 && MORE == 1; ++k)
            asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, %2; @p ld.volatile.shared.u32 %0, [%1]; }" : "+r"(v[k]) : "r"(at), "r"(never + k));
        if (MORE == 2) __syncthreads();
        sum ^= v[0] ^ v[1] ^ v[2] ^ v[3];
    }
    keep(p, sum ^ v[4] ^ v[5] ^ v[6] ^ v[7]);
}

void measureBesideLoads() {
    print("four_loads_cycles_per_sm", timeOf(400, 0, [](int s) { besideLoads<0><<<8 * sms, 256>>>(memory, s, -9); }) / 64);
    print("four_loads_and_four_idle_ones", timeOf(400, 0, [](int s) { besideLoads<1><<<8 * sms, 256>>>(memory, s, -9); }) / 64);
    print("four_loads_and_a_barrier", timeOf(400, 0, [](int s) { besideLoads<2><<<8 * sms, 256>>>(memory, s, -9); }) / 64);
}

__global__ void fetchTexels(char* p, int steps, cudaTextureObject_t texture, bool chained) {
    float x = threadIdx.x % 32, sum = 0;
#pragma unroll 1
    for (int s = 0; s < steps; ++s) {
        if (chained) {
#pragma unroll
            for (int k = 0; k < 8; ++k) x += tex2D<float>(texture, x, k);
        } else {
#pragma unroll
            for (int k = 0; k < 8; ++k) sum += tex2D<float>(texture, x, k);
            x += sum;
        }
    }
    keep(p, x);
}

void measureTextures() {
    for (auto filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
        cudaResourceDesc resource{cudaResourceTypePitch2D};
        resource.res.pitch2D = {memory, cudaCreateChannelDesc<float>(), 256, 256, 1024};
        cudaTextureDesc description{};
        description.filterMode = filter;
        cudaTextureObject_t texture;
        cudaCreateTextureObject(&texture, &resource, &description, nullptr);
        const std::string name = filter == cudaFilterModePoint ? "texture_point" : "texture_linear";
        print(name + "_latency", timeOf(500, 0, [&](int s) { fetchTexels<<<1, 32>>>(memory, s, texture, true); }) / 8);
        print(name + "_cycles_per_sm", timeOf(200, 0, [&](int s) { fetchTexels<<<1, 1024>>>(memory, s, texture, false); }) / 8 / 32);
    }
}

__global__ void bulkCopies(char* p, int steps, int bytes, size_t span) {
    __shared__ alignas(128) char tile[32768];
    __shared__ uint64_t full;
    const unsigned barrier = sharedAddress(&full);
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async.shared::cta;" :: "r"(barrier) : "memory");
    for (int s = 0; s < steps; ++s) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(barrier), "r"(bytes) : "memory");
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                     :: "r"(sharedAddress(tile)), "l"(p + (s * size_t{32768} & (span - 1))), "r"(bytes), "r"(barrier) : "memory");
        for (unsigned done = 0; !done;)
            asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                         : "=r"(done) : "r"(barrier), "r"(s & 1) : "memory");
    }
}

__global__ void nothing() {}
__global__ void oneStore(char* p) { p[thread()] = 0; }
__global__ void oneCopy(char* p) { p[thread() + 4096] = p[thread()]; }

void measureBlocks() {
    for (int size : {32, 128, 256, 512, 1024})
        print("block_start_cycles_per_sm_threads" + n(size), timeOf(500, 0, [&](int s) { nothing<<<sms * s, size>>>(); }));
    cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
    for (int size : {32, 256, 1024})
        print("block_turnaround_threads" + n(size), timeOf(100, 0, [&](int s) { spin<<<sms * s, size, 200 << 10>>>(2000); }) - 2000);
}

int main(int count, char**) {
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&memory, kBytes), cudaMalloc(&flushed, kFlushBytes);
    cudaMemset(memory, 0, kBytes), cudaMemset(flushed, 0, kFlushBytes);
    // With an argument, only these run: their durations under the profiler are the cost of a launch.
    if (count > 1) {
        for (int turn = 0; turn < 3; ++turn)
            nothing<<<1, 32>>>(), oneStore<<<1, 32>>>(memory), oneCopy<<<1, 32>>>(memory), oneStore<<<sms, 1024>>>(memory), spin<<<1, 32>>>(20000);
        return cudaDeviceSynchronize();
    }
    cyclesPerMs = 1;
    timeOf(20'000'000, 0, [](int s) { spin<<<1, 32>>>(s); });
    cyclesPerMs = 1 / timeOf(2'000'000, 0, [](int s) { spin<<<1, 32>>>(s); });
    print("clock_mhz", cyclesPerMs / 1000);

    measureArithmetic<0>();
    print("barrier_latency_of_8_warps", timeOf(500, 0, [](int s) { arithmetic<Barrier, 1><<<1, 256>>>(memory, s, 1); }) / 16);
    print("short_loop_turn", timeOf(20000, 0, [](int s) { shortLoop<<<1, 32>>>(memory, s, 1); }));
    print("block_fence_turn", timeOf(20000, 0, [](int s) { emptyLoop<<<1, 32>>>(s); }));
    for (int stride : {4, 8, 32, 128}) measureOnChip<SharedLoad, 1>(stride), measureOnChip<GlobalLoad, 1>(stride);
    measureOnChip<GlobalLoad, 1>(132), measureOnChip<GlobalLoad, 1>(4, 32), measureOnChip<SharedLoad, 2>(8);
    for (int sharers : {1, 4, 32}) measureOnChip<SharedLoad, 4>(16, sharers), measureOnChip<GlobalLoad, 4>(16, sharers);
    measureOnChip<SharedStore, 1>(4), measureOnChip<SharedStore, 4>(16), measureOnChip<Matrix, 4>(16);
    for (int sharers : {1, 4, 32}) measureOnChip<SharedAtomic, 1>(4, sharers), measureOnChip<Constant, 1>(4, sharers);
    measureConstants<8>(), measureConstants<16>(), measureConstants<32>(), measureConstants<64>();
    measureFixedConstants<256>();
    measureBesideLoads();
    measureTextures();
    print("latency_of_no_load", cyclesPerStep<Nothing, int, 1>(1, 1, {32, 4, 128, kInL2, true}));
    measureOffChip("l2", kInL2);
    measureOffChip("dram", kInDram);
    measureNeighbouringStores();
    measureHotLines();
    measureHandOver<Load>("read_by_others"), measureHandOver<Store>("written_by_others");
    print("local_store_lines_per_kilocycle", 1000.0 * sms * 64 * 8 / timeOf(100, 0, [](int s) { storeLocally<<<2 * sms, 1024>>>(memory, s); }));
    for (int bytes : {128, 4096, 32768}) {
        print("l2_bulk_copy" + n(bytes), timeOf(200, kInL2, [&](int s) { bulkCopies<<<1, 1>>>(memory, s, bytes, kInL2); }));
        print("dram_bulk_copy" + n(bytes), timeOf(200, 0, [&](int s) { bulkCopies<<<1, 1>>>(memory, s, bytes, kInDram); }));
    }
    measureBlocks();
}
