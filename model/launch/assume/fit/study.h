#pragma once

// All that is known of one launch before its gaps are filled.

#include "model/launch/assume/uses/ranges.h"
#include "model/launch/assume/uses/roles.h"
#include "model/scenario/name_meanings.h"

#include <array>
#include <set>

namespace warpscope::assume {

using source::Meaning;

/// An argument, a name that nobody declared, or a value that the host would copy to memory.
struct Scalar {
    std::string name; ///< As -D takes it.
    Meaning meaning = Meaning::None;
    std::string telling; ///< The part of the name that has the meaning.
    ir::Type type = ir::Type::I32;
    SourceRange range;
    std::optional<double> known;
    bool decides = false; ///< An address or a branch depends on it.
    Roles roles;
    std::optional<std::size_t> parameter; ///< Its place among the kernel's, or else
    std::optional<Place> place;           ///< its place in memory.

    bool isInteger() const { return !ir::isFloat(type) && type != ir::Type::Bool; }
};

struct Study {
    std::shared_ptr<const ir::Kernel> kernel;
    const std::vector<ir::Array>* arrays = nullptr;
    KernelUses uses;
    std::vector<Polynomial> upperLimits;
    std::vector<Scalar> scalars;
    std::array<bool, 3> readsThreadIndex{};
    std::array<bool, 3> readsBlockIndex{};
    bool worksAlone = false; ///< It is written for one thread in a block.
    bool ordered = false;    ///< It writes values that decide, so a run cannot skip blocks.
    bool snippet = false;

    std::optional<Dim3> block; ///< These two are set if they were given.
    std::optional<Dim3> grid;
    Dim3 usualBlock;
    std::uint64_t mostThreads = 1024; ///< In a block.
    std::uint64_t mostGridX = 65535;
    std::uint64_t mostGridZ = 65535;
    std::uint64_t mostSharedBytes = 48 << 10; ///< For a launch that does not ask for more.
};

} // namespace warpscope::assume
