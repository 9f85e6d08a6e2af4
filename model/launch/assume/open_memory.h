#pragma once

// The values in memory that decide a launch's addresses and branches and that nobody gave, sorted
// by how they are to be guessed.

#include "model/launch/assume/device_variables.h"
#include "model/launch/assume/fit/study.h"

namespace warpscope::assume {

/// What the earlier launches of a program have left behind.
struct History {
    std::set<ir::ArrayId> written;
    std::set<ir::ArrayId> partlyGuessed; ///< Some of their scalars or pointers have values.
};

struct GuessedPointer {
    Place place;
    bool inEachElement = false; ///< As in a float**, where `place` is within an element.
    ir::ArrayId buffer = 0;
};

struct OpenMemory {
    std::set<ir::ArrayId> tables;   ///< These get contents.
    std::set<ir::ArrayId> counters; ///< The kernel updates them, so they start at zero.
    std::set<ir::ArrayId> zeros;    ///< Declared without values, which means zeros.
    std::set<ir::ArrayId> written;
    std::vector<GuessedPointer> pointers;
};

/// Finds the study's uses, and adds the scalars that the kernel reads from memory. Pointers that it
/// reads there get buffers, which are added to `arrays`. `arguments` may lack the last parameters.
OpenMemory studyKernel(Study& study, std::span<const ir::Operand> arguments,
                       std::vector<ir::Array>& arrays,
                       std::span<const source::DeviceVariable> variables, const History& history);

const source::DeviceVariable* variableFor(const ir::Array& array,
                                          std::span<const source::DeviceVariable> variables);
/// A scalar that is known by a path such as "scene.count".
Scalar scalarNamed(const std::string& path, ir::Type type, const SourceRange& range);
double numberIn(ir::Type type, std::uint64_t bits);

} // namespace warpscope::assume
