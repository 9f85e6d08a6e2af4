#pragma once

// Each limit is far above any real kernel, and low enough that a refusal comes within a second or
// two and never from an overflowing stack.

#include "model/base/diagnostic.h"

namespace warpscope::source {

inline constexpr std::size_t kMaxSourceBytes = 4 << 20; ///< The input and its includes together.
inline constexpr std::size_t kMaxDataFileBytes = 64 << 20;
inline constexpr int kMaxIncludeDepth = 64;
inline constexpr int kMaxIncludes = 10'000;
inline constexpr int kMaxMacroDepth = 200;
inline constexpr std::size_t kMaxMacroTokens = 2'000'000;
inline constexpr std::size_t kMaxTokenBytes = 1 << 16; ///< Of a token that # or ## builds.
inline constexpr int kMaxNesting = 256;
inline constexpr int kMaxCallDepth = 100;     ///< Of inlined calls and template instances.
inline constexpr int kMaxLoweringDepth = 600; ///< Nesting and calls together.
inline constexpr std::size_t kMaxLoweringSteps = 2'000'000;
inline constexpr std::size_t kMaxInstructions = 500'000;
inline constexpr std::size_t kMaxConstantSteps = 2'000'000;
inline constexpr std::size_t kMaxValueScalars = 8192; ///< In a struct that is copied whole.
inline constexpr std::uint64_t kMaxArrayBytes = std::uint64_t{1} << 38;
inline constexpr std::uint64_t kMaxConstantTableBytes = 1 << 16; ///< Read by a constant expression.
inline constexpr std::size_t kMaxDirectives = 2000;
inline constexpr std::size_t kMaxInputs = 1000;
inline constexpr std::size_t kMaxArrays = 4000;
inline constexpr std::size_t kMaxErrors = 10; ///< That are listed for one kernel.

/// Counts one level of recursion while it lives.
class DepthGuard {
public:
    explicit DepthGuard(int& counter) : depth(counter) { ++depth; }
    DepthGuard(const DepthGuard&) = delete;
    DepthGuard& operator=(const DepthGuard&) = delete;
    ~DepthGuard() { --depth; }

private:
    int& depth;
};

} // namespace warpscope::source
