#include "model/tokens/words.h"

#include "model/base/ascii.h"
#include "model/base/wording.h"

#include <numeric>
#include <vector>

#include <fmt/ranges.h>

namespace warpscope::source {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t spellingDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> twoAbove = row;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        twoAbove.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], twoAbove[j - 2] + 1);
        }
    }
    return row.back();
}

std::string nearestWord(std::string_view word, std::span<const std::string> candidates) {
    constexpr std::size_t kShortest = 4; // Any two short names are near each other.
    constexpr std::size_t kLongest = 64;
    if (word.size() < kShortest || word.size() > kLongest)
        return {};
    std::size_t best = word.size() < 10 ? 2 : 3;
    std::string nearest;
    const std::string wanted = lowercased(word);
    for (const std::string& candidate : candidates) {
        if (candidate == word || candidate.size() > word.size() + best ||
            candidate.size() + best < word.size())
            continue;
        const std::size_t distance = spellingDistance(wanted, lowercased(candidate));
        if (distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

} // namespace

bool containsAnyOf(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(
        parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r");
    if (first == std::string_view::npos)
        return text.substr(text.size());
    return text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

std::string_view unqualified(std::string_view name) {
    const std::size_t colons = name.rfind("::");
    return colons == std::string_view::npos ? name : name.substr(colons + 2);
}

std::string sidesOf(const Dim3& size, std::string_view comma) {
    std::vector<std::uint64_t> sides{size.x, size.y, size.z};
    while (sides.size() > 1 && sides.back() == 1)
        sides.pop_back();
    return fmt::format("{}", fmt::join(sides, comma));
}

std::string inQuotes(std::string_view text) {
    return "'" + clipped(text, 60) + "'";
}

std::string didYouMean(std::string_view word, std::span<const std::string> candidates) {
    const std::string nearest = nearestWord(word, candidates);
    return nearest.empty() ? "" : " Did you mean " + inQuotes(nearest) + "?";
}

} // namespace warpscope::source
