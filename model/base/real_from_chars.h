#pragma once

#include <charconv>

namespace warpscope {

/// std::from_chars for a double, which Emscripten's and Apple's standard libraries lack.
std::from_chars_result realFromChars(const char* first, const char* last, double& value,
                                     std::chars_format format = std::chars_format::general);

} // namespace warpscope
