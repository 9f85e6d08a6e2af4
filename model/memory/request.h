#pragma once

// A lane is one of a warp's 32 threads, and a request one memory instruction run by one warp.
// A sector is 32 aligned bytes, and a line four sectors under one tag.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace warpscope {

inline constexpr int kWarpLanes = 32;
inline constexpr int kSectorBytes = 32;
inline constexpr int kLineBytes = 128;
inline constexpr int kSectorsPerLine = kLineBytes / kSectorBytes;

using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

/// Counts the requests of a run from 0, across its launches.
using RequestIndex = std::uint64_t;

enum class Space : std::uint8_t { Global, Local, Shared, Constant };
/// Reduce is an atomic whose result is unused. Matrix is ldmatrix, with a 16-byte row per active
/// lane.
enum class Op : std::uint8_t { Load, Store, Atomic, Reduce, Matrix };
/// The qualifier of an instruction. Cas marks an atomic as a compare-and-swap.
enum class CacheOp : std::uint8_t {
    Default,
    Ca,
    Cg,
    Cs,
    Lu,
    Cv,
    Nc,
    Wb,
    Wt,
    Volatile,
    NoAllocate,
    Cas
};

inline constexpr int kSpaceCount = 4;
inline constexpr int kOpCount = 5;

struct Request {
    std::uint32_t site = 0;
    Space space = Space::Global;
    Op op = Op::Load;
    CacheOp cacheOp = CacheOp::Default;
    std::uint8_t bytes = 4; ///< Per lane.
    LaneMask mask = 0;
    /// Shared and constant addresses are byte offsets. A local address is the offset in the
    /// thread's own frame, before interleaving. Those of inactive lanes mean nothing.
    std::array<std::uint64_t, kWarpLanes> addresses{};
};

/// The warp that made a request.
struct Issuer {
    std::uint64_t block = 0; ///< Linear index in the grid.
    std::uint16_t sm = 0;
    std::uint8_t warp = 0; ///< In its block.
    std::uint8_t slot = 0; ///< Among the SM's resident warps. It places the warp's local memory.

    bool operator==(const Issuer&) const = default;
};

constexpr bool isAtomic(Op op) {
    return op == Op::Atomic || op == Op::Reduce;
}

template <typename Visit>
void forEachLane(LaneMask mask, Visit visit) {
    for (; mask != 0; mask &= mask - 1)
        visit(std::countr_zero(mask));
}

const char* nameOf(Space space);
const char* nameOf(Op op);
const char* nameOf(CacheOp cacheOp);
std::optional<Space> spaceNamed(std::string_view name);
std::optional<Op> opNamed(std::string_view name);
/// Of loads and stores, so never Cas.
std::optional<CacheOp> cacheOpNamed(std::string_view name);

} // namespace warpscope
