#include "model/launch/assume/default_shape.h"

#include "model/base/ascii.h"
#include "model/cuda/lowering/names.h"
#include "model/scenario/name_meanings.h"
#include "model/tokens/integer_expression.h"
#include "model/tokens/words.h"

#include <bit>

namespace warpscope::source {
namespace {

constexpr std::int64_t kLargestDefaultBlock = 1024;
constexpr std::int64_t kLargestDefaultGridSide = 65535;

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

std::uint64_t rowsNamedLike(const SourceUnit& unit, std::uint64_t fallback) {
    return constantNamedLike(unit, {"block_rows", "dimy", "block_y", "dim_y"}, 1, 32, fallback);
}

/// Evaluates a kernel's integer expressions, over its constants and what is known of the launch.
class ShapeArithmetic {
public:
    ShapeArithmetic(Context& c, const KernelIndexing& indexing, const Instance& kernel)
        : c(c), indexing(indexing), scope(kernel.bound.scope) {}

    std::optional<std::int64_t> operator()(TokenSpan tokens) {

        constexpr int kDeepestConstant = 8;
        const DepthGuard guard(depth);
        if (tokens.empty() || depth > kDeepestConstant)
            return std::nullopt;
        return evaluateInteger(tokens, [&](const Token& name) { return valueOf(name.text); });
    }

    std::map<std::string, std::int64_t> known;

private:
    std::optional<std::int64_t> valueOf(const std::string& name) {
        if (const auto found = known.find(name); found != known.end())
            return found->second;
        constexpr int kMostLookUps = 500;
        if (++lookUps > kMostLookUps)
            return std::nullopt;
        if (const TokenSpan initialiser = indexing.initialiserOf(name); !initialiser.empty())
            return (*this)(initialiser);
        const Override inside(c.scope, scope != nullptr ? scope : c.scope);
        const Symbol* symbol = nullptr;
        succeeds([&] { symbol = lookup(c, name); });
        if (symbol == nullptr || symbol->kind != Symbol::Kind::Variable ||
            !symbol->value.isConstant() || !symbol->value.type.isInteger())
            return std::nullopt;
        return static_cast<std::int64_t>(symbol->value.parts[0].bits);
    }

    Context& c;
    const KernelIndexing& indexing;
    Scope* scope;
    int depth = 0;
    int lookUps = 0;
};

/// The smallest extent that the thread's index along an axis must stay within, without padding.
std::optional<std::uint64_t> sharedExtent(ShapeArithmetic& evaluate, const KernelIndexing& indexing,
                                          int axis) {
    std::optional<std::uint64_t> least;
    for (const TokenSpan extent : indexing.sharedExtentsAlong(axis)) {
        const std::int64_t value = evaluate(extent).value_or(0);
        if (value < 2 || value > kLargestDefaultBlock + 1)
            continue;
        auto side = static_cast<std::uint64_t>(value);
        side -= side > 8 && std::has_single_bit(side - 1) ? 1 : 0;
        least = std::min(side, least.value_or(side));
    }
    return least;
}

/// The work of one block along an axis, from a product such as `blockIdx.x * TILE`.
std::optional<std::int64_t> blockStep(ShapeArithmetic& evaluate, const KernelIndexing& indexing,
                                      int axis) {
    constexpr std::int64_t kLargestStep = 1 << 20;
    for (const std::vector<TokenSpan>& factors : indexing.blockStepsAlong(axis)) {
        std::int64_t step = 1;
        for (const TokenSpan factor : factors)
            step = std::min(
                step * std::clamp<std::int64_t>(evaluate(factor).value_or(1), 1, kLargestStep),
                kLargestStep);
        if (step > 1)
            return step;
    }
    return std::nullopt;
}

/// The size parameter whose name suits the axis, or else the first.
std::optional<std::int64_t> sizeNamedFor(const KernelIndexing& indexing,
                                         const PlannedLaunch& planned, int axis) {
    const bool rows = indexing.namesIndexAlong(axis, "row") ||
                      (axis == 1 && !indexing.namesIndexAlong(axis, "col"));
    const bool plane = indexing.dimensionsOf("blockIdx") > 1;
    std::optional<std::int64_t> first;
    for (std::size_t k = 0; k < planned.kernel.scalars.size(); ++k) {
        const ParameterSlot& slot = planned.kernel.scalars[k];
        const auto size = static_cast<std::int64_t>(planned.launch.arguments[k].bits);
        if (slot.pointee || ir::isFloat(slot.type) || size <= 0 ||
            plausibleValue(slot.name, 0) != kAssumedSize)
            continue;
        const std::string name = lowercased(slot.name);
        if (plane &&
            (rows ? containsAnyOf(name, {"row", "height"}) || isOneOf(name, {"m", "h", "ny"})
                  : containsAnyOf(name, {"col", "width"}) || isOneOf(name, {"n", "w", "nx"})))
            return size;
        first = first.value_or(size);
    }
    return first;
}

} // namespace

Dim3 defaultBlock(const SourceUnit& unit, const KernelIndexing& indexing) {
    if (unit.snippet)
        return {kWarpLanes};
    const int dimensions = indexing.dimensionsOf("threadIdx");
    if (dimensions == 3)
        return {8, 8, 4};
    if (dimensions < 2)
        return {constantNamedLike(unit, {"block", "thread", "tpb"}, 32, kLargestDefaultBlock, 256)};
    const std::uint64_t width = constantNamedLike(unit, {"tile", "block", "bdim"}, 4, 32, 16);
    return {width, rowsNamedLike(unit, width)};
}

Dim3 fittedBlock(Context& c, const KernelIndexing& indexing, const Instance& kernel, Dim3 block) {
    if (c.unit.snippet)
        return block;
    ShapeArithmetic evaluate(c, indexing, kernel);
    const std::optional<std::uint64_t> width = sharedExtent(evaluate, indexing, 0);
    if (indexing.dimensionsOf("threadIdx") < 2) {
        const std::int64_t bound = evaluate(indexing.launchBound()).value_or(0);
        if (bound > 0 && bound <= kLargestDefaultBlock)
            return {static_cast<std::uint64_t>(bound)};
        // A smaller array has an element for each warp, and a larger one suits any block.
        const bool perThread = width && *width > kWarpLanes && *width < kLargestDefaultBlock;
        const bool named =
            constantNamedLike(c.unit, {"block", "thread", "tpb"}, 32, kLargestDefaultBlock, 0) != 0;
        return {!perThread ? block.x : named ? std::min(*width, block.x) : *width};
    }
    const Dim3 fitted{width.value_or(block.x),
                      sharedExtent(evaluate, indexing, 1).value_or(rowsNamedLike(c.unit, block.y)),
                      sharedExtent(evaluate, indexing, 2).value_or(block.z)};
    return fitted.count() <= kLargestDefaultBlock ? fitted : block;
}

Dim3 defaultGrid(Context& c, const KernelIndexing& indexing, const Instance& kernel,
                 const PlannedLaunch& planned) {
    const int dimensions = indexing.dimensionsOf("blockIdx");
    if (c.unit.snippet || (dimensions == 0 && indexing.dimensionsOf("threadIdx") > 0))
        return {};
    const Dim3& block = planned.launch.block;
    ShapeArithmetic constants(c, indexing, kernel);
    constants.known = {{"blockDim.x", block.x}, {"blockDim.y", block.y}, {"blockDim.z", block.z}};
    ShapeArithmetic arguments = constants;
    for (std::size_t k = 0; k < planned.kernel.scalars.size(); ++k)
        if (const ParameterSlot& slot = planned.kernel.scalars[k];
            !slot.pointee && !ir::isFloat(slot.type))
            arguments.known[slot.name] =
                static_cast<std::int64_t>(planned.launch.arguments[k].bits);

    std::array<std::uint64_t, 3> sides{4, dimensions > 1 ? 4U : 1U, dimensions > 2 ? 2U : 1U};
    for (int axis = 0; axis < dimensions; ++axis) {
        std::optional<std::int64_t> step = blockStep(constants, indexing, axis);
        if (!step && dimensions == 1)
            step = std::clamp<std::uint64_t>(block.count(), 1, kLargestDefaultBlock);
        std::int64_t blocks = 0;
        for (const auto& [limit, ofBlocks] : indexing.boundsAlong(axis))
            if (const std::int64_t size = arguments(limit).value_or(0);
                size > 1 && (step || ofBlocks))
                blocks = std::max(blocks, ofBlocks ? size : (size - 1) / *step + 1);
        if (const auto size = sizeNamedFor(indexing, planned, axis); blocks == 0 && size && step)
            blocks = (*size - 1) / *step + 1;
        if (blocks > 0)
            sides[axis] = std::min(blocks, kLargestDefaultGridSide);
    }
    return {sides[0], sides[1], sides[2]};
}

} // namespace warpscope::source
