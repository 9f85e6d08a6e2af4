#pragma once

// How a kernel shares its work among threads and blocks, read off its tokens. It serves only to
// choose a launch that nobody gave, so a misreading costs no more than a poor default.

#include "model/cuda/preprocess/source_unit.h"
#include "model/tokens/token_patterns.h"

namespace warpscope::source {

class KernelIndexing {
public:
    struct Bound {
        TokenSpan limit;
        bool ofBlocks = false; ///< It is compared with the block's index itself.
    };

    /// Knows nothing.
    KernelIndexing() = default;
    /// Of the kernel and the functions that it calls. For PTX there is nothing to read.
    KernelIndexing(const SourceUnit& unit, const std::string& kernel);

    /// How many of x, y and z it reads of "threadIdx" or "blockIdx".
    int dimensionsOf(std::string_view variable) const;
    /// The first argument of __launch_bounds__, or nothing.
    TokenSpan launchBound() const;
    /// The extents of shared arrays whose subscript is the thread's index along an axis, without
    /// the `+ PAD` that they may end in.
    std::vector<TokenSpan> sharedExtentsAlong(int axis) const;
    /// For each product that has the block's index along an axis, its other factors.
    std::vector<std::vector<TokenSpan>> blockStepsAlong(int axis) const;
    /// What the indices that come from the block's index along an axis are compared with.
    std::vector<Bound> boundsAlong(int axis) const;
    /// Whether the parameter bounds such an index, or is the length of rows that a loop walks
    /// along.
    bool usesAsSize(const std::string& parameter) const;
    /// Whether an index that comes from the block's has the word in its name.
    bool namesIndexAlong(int axis, std::string_view word) const;
    /// The initialiser of a constant that the kernel declares, or nothing.
    TokenSpan initialiserOf(const std::string& name) const;

private:
    void append(const Item& item);
    void traceBlockIndices();
    bool isLengthOfRows(const std::string& parameter) const;

    /// `threadIdx.x` and its kin are one token each, also where a variable stands for them.
    Tokens tokens = Tokens(1);
    std::map<std::string, unsigned> axesOf; ///< A bit for each axis of blockIdx behind a variable.
};

} // namespace warpscope::source
