#pragma once

#include "model/base/control.h"
#include "model/ptx/nvrtc/toolkit.h"

#include <chrono>
#include <cstdint>

namespace warpscope::ptx {

inline constexpr std::chrono::seconds kMaxCompileTime{30};
inline constexpr std::uint64_t kMaxCompileBytes = std::uint64_t{1536} << 20;

struct CompileRequest {
    std::string source;
    int computeCapability = 0;
    std::vector<std::string> kernels; ///< As C++ names: "add<float>".
    int standard = 17;                ///< Of C++.
    std::string targetSuffix;         ///< The "a" of sm_90a.
};

struct CompileResult {
    bool succeeded = false;
    int target = 0; ///< The compute capability that NVRTC had.
    std::string log;
    std::string ptx;
    std::vector<std::string> symbols; ///< Of the kernels.
};

/// Compiles in a child process, or finds the result of an earlier run in the cache folder. Throws
/// InputError if the compiler cannot be run or passes a limit.
CompileResult compileWithNvrtc(const Toolkit& toolkit, const CompileRequest& request,
                               const Control& control);

} // namespace warpscope::ptx
