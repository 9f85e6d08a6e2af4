#pragma once

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// What a scenario's data files have taken so far. The limits hold for them together.
struct DataFileTotals {
    std::uint64_t textBytes = 0;
    std::uint64_t valueBytes = 0;
};

/// The bytes of a buffer that `file("name.csv")` fills: numbers between commas, semicolons or white
/// space, after an optional line of headings. An array without a size gets the file's.
std::vector<std::byte> readDataFile(Context& c, const Expr& call, CType& array,
                                    DataFileTotals& totals);

} // namespace warpscope::source
