#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpscope {

/// "65,536"
std::string formatCount(std::uint64_t count);
/// "96 B", "16 KB", "1.5 MB", in powers of two as NVIDIA's documents have them.
std::string formatBytes(std::uint64_t bytes);
/// "12.5%" for 0.125.
std::string formatPercent(double fraction);
/// "4×", "1.3×"
std::string formatFactor(double factor);
/// "sectors", "passes"
std::string pluralOfNoun(std::string_view noun);
/// "1 sector", "4 sectors"
std::string counted(std::uint64_t count, std::string_view noun);
/// At most `maxBytes` of the text, cut between characters and marked with "…".
std::string clipped(std::string_view text, std::size_t maxBytes);

} // namespace warpscope
