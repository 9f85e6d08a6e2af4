// One program for all targets, since linking under sanitizers is slow. scripts/fuzz runs it.

#include "model/base/child_process.h"
#include "tests/fuzz/fuzz_targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace warpscope;
    static const test::FuzzTarget& target =
        test::fuzzTargets().at(environmentVariable("WARPSCOPE_FUZZ_TARGET"));
    target({reinterpret_cast<const char*>(data), size});
    return 0;
}
