#pragma once

// What the source says of its __constant__ and __device__ variables. In the IR they are only bytes.

#include "model/launch/request/planned_launch.h"

namespace warpscope::source {

struct Context;

struct DeviceVariable {
    struct Member {
        std::string path; ///< "scene.count"
        std::uint64_t offsetBytes = 0;
        ir::Type type = ir::Type::I32;
        std::optional<std::uint64_t> givenBits; ///< From -D or a param line.
        std::optional<ElementType> pointee;
    };

    std::string name;
    std::uint64_t bytes = 0;
    SourceRange range;
    decltype(ir::Array::fill) fill; ///< From its initialiser, or the buffer of its name.
    std::vector<Member> members;    ///< None for a large table.
};

/// Those that lowering has met so far.
std::vector<DeviceVariable> deviceVariablesIn(Context& c);
/// For a kernel that could not be lowered: makes the variables that it names known all the same.
void declareVariablesOf(Context& c, const std::string& kernel);

} // namespace warpscope::source
