#include "model/base/wording.h"

#include <fmt/format.h>

#include <array>

namespace warpscope {
namespace {

std::string withOneDecimal(double value) {
    std::string text = fmt::format("{:.1f}", value);
    if (text.ends_with(".0"))
        text.resize(text.size() - 2);
    return text;
}

} // namespace

std::string formatCount(std::uint64_t count) {
    std::string text = std::to_string(count);
    for (auto at = static_cast<int>(text.size()) - 3; at > 0; at -= 3)
        text.insert(at, ",");
    return text;
}

std::string formatBytes(std::uint64_t bytes) {
    constexpr std::array units{"B", "KB", "MB", "GB", "TB"};
    auto value = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; value >= 1024 && unit + 1 < units.size(); ++unit)
        value /= 1024;
    return withOneDecimal(value) + " " + units[unit];
}

std::string formatPercent(double fraction) {
    return withOneDecimal(fraction * 100) + "%";
}

std::string formatFactor(double factor) {
    return withOneDecimal(factor) + "×";
}

std::string pluralOfNoun(std::string_view noun) {
    return fmt::format("{}{}", noun, noun.ends_with('s') ? "es" : "s");
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return formatCount(count) + " " + (count == 1 ? std::string(noun) : pluralOfNoun(noun));
}

std::string clipped(std::string_view text, std::size_t maxBytes) {
    if (text.size() <= maxBytes)
        return std::string(text);
    while (maxBytes > 0 && (static_cast<unsigned char>(text[maxBytes]) & 0xC0) == 0x80)
        --maxBytes;
    return std::string(text.substr(0, maxBytes)) + "…";
}

} // namespace warpscope
