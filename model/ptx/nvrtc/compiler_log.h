#pragma once

#include "model/base/diagnostic.h"

#include <string_view>

namespace warpscope::ptx {

/// The file name that stands for the PTX in the assembler's errors.
inline constexpr std::string_view kAssemblerInput = "<ptx>";

/// The errors of a failed compilation. One inside a header is moved to the line of `inputName` that
/// led to it, where the log tells.
Diagnostics errorsInLog(std::string_view log, std::string_view inputName);

struct AssemblerReport {
    int registers = 0;
    std::uint64_t stackBytes = 0; ///< Of the kernel and what it calls.
    std::uint64_t spillStoreBytes = 0;
    std::uint64_t spillLoadBytes = 0;
};

std::optional<AssemblerReport> reportInLog(std::string_view log, std::string_view symbol);

} // namespace warpscope::ptx
