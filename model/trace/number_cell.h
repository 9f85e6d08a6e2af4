#pragma once

#include "model/trace/line_reader.h"

namespace warpscope {

/// A whole number as scripts and spreadsheets write it: 4096, 0x1000, 4096.0, 4.096e3, "4,096" or 4
/// 096. Throws InputError, with the cause, for one that has lost digits or can be read in two ways.
/// `column` names it in the message. With `commaMayBeDecimal`, "4,000" is ambiguous.
std::uint64_t wholeNumberIn(std::string_view cell, std::string_view column, const LineReader& lines,
                            bool commaMayBeDecimal = false);

/// Whether a file's very last address is too short to be whole, beside a long one before it.
bool lostDigits(std::string_view last, std::size_t previousCharacters);

} // namespace warpscope
