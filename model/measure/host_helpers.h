#pragma once

// The host code that every written program has.

#include <string_view>

namespace warpscope {

inline constexpr std::string_view kHostHelpers = R"cuda(
namespace warpscope_host {

inline void check(cudaError_t error, const char* step) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "%s: %s\n", step, cudaGetErrorString(error));
    std::exit(1);
}

// Zeros, with a margin on each side so that a small overrun does not fault.
inline char* allocate(size_t bytes) {
    const size_t margin = 1 << 16;
    char* buffer = nullptr;
    check(cudaMalloc(&buffer, bytes + 2 * margin), "allocating a buffer");
    check(cudaMemset(buffer, 0, bytes + 2 * margin), "clearing a buffer");
    return buffer + margin;
}

inline void upload(char* buffer, const void* values, size_t bytes) {
    check(cudaMemcpy(buffer, values, bytes, cudaMemcpyHostToDevice), "filling a buffer");
}

template <typename Variable>
void copyToVariable(const Variable& variable, const char* buffer) {
    check(cudaMemcpyToSymbol(variable, buffer, sizeof variable, 0, cudaMemcpyDeviceToDevice),
          "filling a variable");
}

inline std::FILE* dataFile = nullptr;

inline void start(int count, char** words) {
#ifdef WARPSCOPE_PCI_ORDER
    // Numbers the GPUs as nvidia-smi does, so that the one that was predicted for is measured.
    static char order[] = "CUDA_DEVICE_ORDER=PCI_BUS_ID";
    putenv(order);
#endif
    if (count > 1) dataFile = std::fopen(words[1], "rb");
}

// The next bytes of the data file.
inline void readStored(char* buffer, size_t bytes) {
    std::vector<char> piece(1 << 24);
    for (size_t done = 0; done < bytes; done += piece.size()) {
        if (piece.size() > bytes - done) piece.resize(bytes - done);
        if (!dataFile || std::fread(piece.data(), 1, piece.size(), dataFile) != piece.size()) {
            std::fprintf(stderr, "Name the .data file that was written with this program.\n");
            std::exit(1);
        }
        upload(buffer + done, piece.data(), piece.size());
    }
}

template <typename Element, typename ValueAt>
void fill(char* buffer, size_t count, ValueAt valueAt) {
    std::vector<Element> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = (Element)valueAt((long long)i);
    upload(buffer, values.data(), count * sizeof(Element));
}

// The bits of one parameter, or of one member of a struct that is passed by value.
struct Argument {
    size_t parameter, offset, bytes;
    unsigned long long bits;
};

inline void launch(const void* kernel, std::vector<size_t> parameterBytes, dim3 grid, dim3 block,
                   size_t sharedBytes, int carveOutPercent, std::vector<Argument> arguments) {
    std::vector<std::vector<char>> values;
    for (size_t bytes : parameterBytes)
        values.emplace_back(bytes + 8);
    for (const Argument& argument : arguments)
        std::memcpy(&values[argument.parameter][argument.offset], &argument.bits, argument.bytes);
    std::vector<void*> pointers;
    for (std::vector<char>& value : values) pointers.push_back(value.data());
    if (sharedBytes > 0)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   (int)sharedBytes), "asking for shared memory");
    if (carveOutPercent >= 0)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                   carveOutPercent), "choosing the carve-out");
    check(cudaLaunchKernel(kernel, grid, block, pointers.data(), sharedBytes, 0),
          "launching the kernel");
    check(cudaDeviceSynchronize(), "running the kernel");
}

template <typename... Parameters>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t sharedBytes,
            int carveOutPercent, std::vector<Argument> arguments) {
    launch((const void*)kernel, {sizeof(Parameters)...}, grid, block, sharedBytes, carveOutPercent,
           arguments);
}

} // namespace warpscope_host
)cuda";

inline constexpr std::string_view kPtxLoader = R"cuda(
#if CUDART_VERSION < 12080
#error "Loading PTX needs the CUDA Toolkit 12.8 or later."
#endif
namespace warpscope_host {
struct Ptx {
    cudaJit_CacheMode caching; // As -dlcm.
    const char* text;
    cudaLibrary_t library = nullptr;
    cudaJitOption option = cudaJitCacheMode;
    void* value = (void*)(size_t)caching;

    const void* kernel(const char* symbol) {
        if (library == nullptr)
            check(cudaLibraryLoadData(&library, text, &option, &value, 1, nullptr, nullptr, 0),
                  "loading the PTX");
        cudaKernel_t found = nullptr;
        check(cudaLibraryGetKernel(&found, library, symbol), "finding the kernel");
        return found;
    }
};
}
)cuda";

} // namespace warpscope
