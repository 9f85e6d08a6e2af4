#pragma once

#include <string>
#include <string_view>

namespace warpscope {

/// Text as one cell of a CSV file: quoted where needed, and behind an apostrophe where a
/// spreadsheet would take it for a formula. Write numbers directly.
std::string csvCell(std::string_view text);
/// Takes that apostrophe off again, from a cell that was read.
std::string_view withoutFormulaGuard(std::string_view cell);

} // namespace warpscope
