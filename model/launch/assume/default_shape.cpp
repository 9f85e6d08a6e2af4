#include "model/launch/assume/default_shape.h"

#include "model/scenario/name_meanings.h"
#include "model/tokens/words.h"

namespace warpscope::source {
namespace {

template <typename Suits>
std::optional<std::uint64_t> constantThat(const SourceUnit& unit, std::int64_t least,
                                          std::int64_t most, Suits suits) {
    for (const Parameter& constant : unit.inputs.parameters())
        if (constant.value >= least && constant.value <= most &&
            meaningOf(constant.name) == Meaning::Tile && suits(constant.name))
            return constant.value;
    return std::nullopt;
}

} // namespace

Dim3 defaultBlock(const SourceUnit& unit, int dimensions) {
    if (unit.snippet)
        return {kWarpLanes};
    if (dimensions == 3)
        return {8, 8, 4};
    const auto countsThreads = [](std::string_view name) { return !hasWord(name, {"tile"}); };
    if (dimensions < 2)
        return {constantThat(unit, 64, 1024, countsThreads).value_or(256)};
    const auto countsRows = [](std::string_view name) {
        return hasWord(name, {"rows", "y", "dimy", "bdimy", "height"});
    };
    const std::uint64_t width = constantThat(unit, 4, 32, std::not_fn(countsRows)).value_or(16);
    return {width, constantThat(unit, 1, 32, countsRows).value_or(width)};
}

Dim3 defaultBlock(const SourceUnit& unit, const std::string& kernel) {
    const std::vector<bool> needed = itemsNeeded(unit.items, {std::string(unqualified(kernel))});
    int dimensions = 1;
    for (std::size_t k = 0; k < needed.size(); ++k)
        for (const Token* at = unit.items[k].begin; needed[k] && at < unit.items[k].end; ++at)
            if (at->is("threadIdx") && at[1].is("."))
                dimensions = std::max(dimensions, at[2].is("z") ? 3 : at[2].is("y") ? 2 : 1);
    return defaultBlock(unit, dimensions);
}

} // namespace warpscope::source
