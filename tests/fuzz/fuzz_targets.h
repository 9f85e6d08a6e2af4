#pragma once

// An entry point for each parser that we wrote. libFuzzer and the mutation test share them. Any
// bytes must be run or refused: an exception that escapes is a fault.

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace warpscope::test {

/// Returns whether the input was accepted.
using FuzzTarget = std::function<bool(std::string_view input)>;

/// By the names in seeds.txt.
const std::map<std::string, FuzzTarget>& fuzzTargets();

} // namespace warpscope::test
