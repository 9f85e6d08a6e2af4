#include "model/source/launches/default_shape.h"

#include "model/source/words.h"

namespace warpscope::source {
namespace {

constexpr std::int64_t kDefaultProblemSize = 1024;

/// How many of x, y and z the kernel reads of a built-in variable.
int dimensionsUsed(std::span<const Token> kernel, std::string_view variable) {
    int dimensions = 0;
    for (std::size_t at = 0; at + 2 < kernel.size(); ++at)
        if (kernel[at].is(variable))
            dimensions = std::max(dimensions, kernel[at + 2].is("z")   ? 3
                                              : kernel[at + 2].is("y") ? 2
                                                                       : 1);
    return dimensions;
}

/// A constant such as BLOCK_SIZE or TILE_WIDTH tells what block the kernel was written for.
std::uint64_t constantNamedLike(const SourceUnit& unit,
                                std::initializer_list<std::string_view> parts, std::int64_t least,
                                std::int64_t most, std::uint64_t fallback) {
    for (const Parameter& constant : unit.inputs.parameters()) {
        const std::string name = lowercased(constant.name);
        if (containsAnyOf(name, parts) && !containsAnyOf(name, {"blocks"}) &&
            constant.value >= least && constant.value <= most)
            return constant.value;
    }
    return fallback;
}

} // namespace

Dim3 defaultBlock(const SourceUnit& unit, std::span<const Token> kernel) {
    if (unit.snippet)
        return {kWarpLanes};
    const int dimensions = dimensionsUsed(kernel, "threadIdx");
    if (dimensions == 3)
        return {8, 8, 4};
    if (dimensions < 2)
        return {constantNamedLike(unit, {"block", "thread", "tpb"}, 32, 1024, 256)};
    const std::uint64_t width = constantNamedLike(unit, {"tile", "block", "bdim"}, 4, 32, 16);
    return {width,
            constantNamedLike(unit, {"block_rows", "dimy", "block_y", "dim_y"}, 1, 32, width)};
}

Dim3 defaultGrid(const SourceUnit& unit, std::span<const Token> kernel,
                 const PlannedLaunch& planned) {
    const int dimensions = dimensionsUsed(kernel, "blockIdx");
    if (unit.snippet)
        return {};
    if (dimensions > 1)
        return {4, 4, dimensions == 3 ? 2U : 1U};
    const std::uint64_t threads = std::max<std::uint64_t>(planned.launch.block.count(), 1);
    for (std::size_t k = 0; k < planned.kernel.scalars.size() && dimensions == 1; ++k) {
        const ParameterSlot& slot = planned.kernel.scalars[k];
        const auto size = static_cast<std::int64_t>(planned.launch.arguments[k].bits);
        if (!slot.pointee && !ir::isFloat(slot.type) &&
            plausibleValue(slot.name, 0) == kDefaultProblemSize && size > 0)
            return {std::min<std::uint64_t>((size + threads - 1) / threads, 65535)};
    }
    const bool mayUseBlocks =
        dimensions == 1 ||
        std::ranges::none_of(kernel, [](const Token& token) { return token.is("threadIdx"); });
    return {mayUseBlocks ? 4U : 1U};
}

} // namespace warpscope::source
