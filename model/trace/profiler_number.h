#pragma once

// Profilers print numbers for people: grouped, scaled, and in the user's locale.

#include "model/trace/profiler_csv.h"

namespace warpscope {

/// Whether the cell is a number that only a locale with a decimal comma writes: "61,84", "1.024,5".
bool showsDecimalComma(std::string_view cell);

/// A unit inside the cell, as in "96.2%", wins over the given one. Nothing if it has no number.
std::optional<MeasuredValue> parseMeasuredValue(std::string_view cell, std::string_view unit,
                                                bool decimalComma);

} // namespace warpscope
