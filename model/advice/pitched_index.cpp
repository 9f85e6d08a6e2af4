#include "model/advice/pitched_index.h"

#include "model/advice/variables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

std::optional<PitchedIndex> pitchedIndexOf(const Code& code, const IndexUse& use) {
    if (use.indices.size() != 1 || !use.base.empty() || use.elementBytes ||
        hasSideEffects(code, use.indices[0]))
        return std::nullopt;
    PitchedIndex index{use.indices[0]};
    for (const Span term : operandsOf(code, definitionOf(code, index.whole), "+")) {
        const std::vector<Span> factors = operandsOf(code, definitionOf(code, term), "*");
        // A macro's parameters are rows and columns.
        const auto mayBePitch = [&](Span factor) {
            return isUniform(code, factor) &&
                   !(code.inDirective(factor.begin) && code[factor.begin].is("("));
        };
        if (factors.size() != 2 || !index.row.empty() ||
            std::ranges::none_of(factors, mayBePitch)) {
            index.columnTerms.push_back(term);
            continue;
        }
        const bool pitchLast = mayBePitch(factors[1]);
        index.row = factors[pitchLast ? 0 : 1];
        index.pitch = factors[pitchLast ? 1 : 0];
    }
    return index.row.empty() ? std::nullopt : std::optional(index);
}

bool columnIsBelowPitch(const Code& code, const PitchedIndex& index) {
    if (index.columnTerms.size() != 1)
        return index.columnTerms.empty();
    const Span column = index.columnTerms[0];
    const std::optional<std::uint64_t> pitch = integerOf(code, index.pitch);
    if (const std::optional<std::uint64_t> number = integerOf(code, column))
        return pitch && *number < *pitch;
    const std::optional<Span> bound = upperBoundOf(code, column, index.whole.begin);
    return bound &&
           code.spellingOf(*bound) == code.spellingOf(withoutParentheses(code, index.pitch));
}

} // namespace

std::vector<PitchedIndex> pitchedIndicesOf(const Code& code, const std::vector<IndexUse>& uses) {
    std::vector<PitchedIndex> indices;
    for (const IndexUse& use : uses) {
        std::optional<PitchedIndex> index = pitchedIndexOf(code, use);
        if (!index || (!indices.empty() &&
                       code.spellingOf(index->pitch) != code.spellingOf(indices[0].pitch)))
            return {};
        indices.push_back(std::move(*index));
    }
    return indices;
}

std::optional<Span> provenRowCount(const Code& code, const std::vector<PitchedIndex>& indices) {
    std::optional<Span> count;
    for (const PitchedIndex& index : indices) {
        const std::optional<Span> bound = upperBoundOf(code, index.row, index.whole.begin);
        if (!bound || !columnIsBelowPitch(code, index) ||
            (count && (code.spellingOf(*count) != code.spellingOf(*bound) ||
                       code.functionAround(count->begin) != code.functionAround(bound->begin))))
            return std::nullopt;
        count = bound;
    }
    return count;
}

void transposeIndices(Rewrite& rewrite, const Code& code, const std::vector<PitchedIndex>& indices,
                      const std::string& rows) {
    for (const PitchedIndex& index : indices) {
        std::vector<std::string> terms;
        terms.reserve(index.columnTerms.size());
        for (const Span term : index.columnTerms)
            terms.push_back(index.columnTerms.size() == 1 ? code.operandOf(term)
                                                          : code.textOf(term));
        const std::string column =
            terms.size() == 1 ? terms[0] : fmt::format("({})", fmt::join(terms, " + "));
        const std::string start = terms.empty() || column == "0" ? ""
                                  : column == "1"                ? rows + " + "
                                                  : fmt::format("{} * {} + ", column, rows);
        rewrite.replace(index.whole, start + code.textOf(index.row));
    }
}

bool lengthenPitches(Rewrite& rewrite, const Code& code, const std::vector<PitchedIndex>& indices,
                     std::uint64_t elements) {
    for (const PitchedIndex& index : indices) {
        if (!index.whole.contains(index.pitch.begin))
            return false;
        const std::optional<std::uint64_t> number = integerOf(code, index.pitch);
        rewrite.replace(index.pitch,
                        number ? std::to_string(*number + elements)
                               : fmt::format("({} + {})", code.textOf(index.pitch), elements));
    }
    return !indices.empty();
}

} // namespace warpscope::advice
