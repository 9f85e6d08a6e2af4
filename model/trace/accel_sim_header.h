#pragma once

#include "model/trace/line_reader.h"
#include "model/trace/sass_opcode.h"

namespace warpscope {

struct AccelSimHeader {
    TracedLaunch launch;
    AddressWindows windows;
};

/// The two sides of a `key = value` line, trimmed.
std::pair<std::string_view, std::string_view> keyAndValue(std::string_view line);

/// Takes in the current `-key = value` line, unless its key is unknown. Throws InputError.
void readHeaderLine(const LineReader& lines, AccelSimHeader& header);

} // namespace warpscope
