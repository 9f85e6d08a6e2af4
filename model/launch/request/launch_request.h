#pragma once

#include "model/cuda/lowering/templates.h"
#include "model/launch/request/planned_launch.h"

namespace warpscope::source {

/// What a pointer of host code points into.
struct HostBuffer {
    std::string name;               ///< "in" for `in`, `in + 3` or `&in[3]`.
    const void* identity = nullptr; ///< Pointers into one allocation share it.
    std::int64_t offsetBytes = 0;
    std::optional<std::int64_t> bytes;
    std::optional<CType> element;
    decltype(ir::Array::fill) values;
    const Token* filledAt = nullptr;
    bool varies = false; ///< Its elements may differ from each other.
};

/// What host code shows of an argument, or of one scalar member of a struct.
struct HostPart {
    HostBuffer buffer;
    bool isAssumed = false; ///< It has a value, but a step on the way to that was not followed.
    std::vector<std::int64_t> alternatives;
};

/// As much as is known of an argument. Host code may show a type without a value.
struct Argument {
    std::optional<Value> value;
    std::optional<CType> type;
    const Expr* expr = nullptr;
    std::vector<HostPart> hostParts;
    TensorSizes tensorSizes;
};

/// A launch as a directive or host code writes it, with gaps for what is not known.
struct LaunchRequest {
    enum class Origin { None, Directive, HostCode };

    Origin origin = Origin::None;
    std::string kernel;
    TemplateValues templateValues;
    std::optional<Dim3> grid;
    std::optional<Dim3> block;
    std::optional<std::uint64_t> sharedBytes;
    std::vector<Argument> arguments;
    const Token* token = nullptr;
    SourceRange range;
    std::optional<Dim3> cluster;
    std::vector<HostBuffer> tensors; ///< See tensor_maps.h.
    std::vector<KnownTexture> textures;
};

/// Reads the `kernel<T><<<grid, block, bytes>>>(arguments)` of a directive.
LaunchRequest readLaunch(Context& c, Parser& parser);
std::uint64_t evaluateSharedBytes(Context& c, const Expr& bytes);
/// From a number or a dim3, or from up to three numbers.
Dim3 evaluateShape(Context& c, std::span<const Expr* const> parts, const std::string& what);

} // namespace warpscope::source
