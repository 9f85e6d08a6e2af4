#pragma once

// What only some compilers and processors offer. None of it changes a result.

#include <array>
#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#ifdef __GNUC__
#define WARPSCOPE_INLINE_CALLEES [[gnu::flatten]]
#define WARPSCOPE_NOT_INLINED [[gnu::noinline]]
#else
#define WARPSCOPE_INLINE_CALLEES
#define WARPSCOPE_NOT_INLINED
#endif

// The loader picks the widest vectors that the processor has. Its hook runs before a sanitizer is
// ready.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define WARPSCOPE_VECTOR_CLONES __attribute__((target_clones("avx2", "default"), flatten))
#else
#define WARPSCOPE_VECTOR_CLONES
#endif

namespace warpscope {

/// A cache line of the processor that we run on.
inline constexpr std::size_t kHostLineBytes = 64;

/// Starts to bring an object into the processor's cache.
template <typename Object>
void prefetch([[maybe_unused]] const Object& object) {
#ifdef __GNUC__
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < sizeof(Object); offset += kHostLineBytes)
        __builtin_prefetch(reinterpret_cast<const char*>(&object) + offset);
#endif
}

/// A bit for each byte that matches.
template <typename Byte>
unsigned bytesEqualTo(const std::array<Byte, 16>& bytes, Byte wanted) {
    static_assert(sizeof(Byte) == 1);
#ifdef __SSE2__
    return _mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes.data())),
                       _mm_set1_epi8(static_cast<char>(wanted))));
#else
    unsigned matches = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at)
        matches |= static_cast<unsigned>(bytes[at] == wanted) << at;
    return matches;
#endif
}

} // namespace warpscope
