#pragma once

#include "model/source/lowering/context.h"

namespace warpscope::source {

/// The bytes of a buffer that `file("name.csv")` fills: numbers between commas, semicolons or white
/// space, after an optional line of headings. An array without a size gets the file's.
std::vector<std::byte> readDataFile(Context& c, const Expr& call, CType& array);

} // namespace warpscope::source
