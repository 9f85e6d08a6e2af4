#include "model/ir/passes/timing/timing.h"

#include "model/ir/passes/timing/selection.h"
#include "model/ir/passes/timing/unroller.h"
#include "model/ir/passes/timing/unrolling_rules.h"
#include "model/ir/passes/timing/waits.h"

namespace warpscope::ir {
namespace {

/// Each round unrolls one more level of nested loops.
constexpr int kMostUnrollingRounds = 5;

TimedCode imitatedCodeOf(const Kernel& kernel, const Launch& launch,
                         const std::vector<Array>& arrays) {
    const timing::KernelFacts facts(kernel, launch, arrays);
    timing::Unrollings unrollings;
    const auto compile = [&] {
        timing::UnrolledCode code = timing::unroll(facts, unrollings);
        timing::selectInstructions(code, arrays, kernel.isAsWritten);
        return code;
    };
    timing::UnrolledCode code = compile();
    for (int round = 0; round < kMostUnrollingRounds && unrollWholeLoops(code, unrollings); ++round)
        code = compile();
    if (unrollInPart(code, kernel.isAsWritten, unrollings))
        code = compile();
    return placeWaits(std::move(code), kernel);
}

} // namespace

TimedCode timedCodeOf(Kernel& kernel, const Launch& launch, const std::vector<Array>& arrays) {
    if (kernel.machineCode.empty()) {
        std::uint32_t count = 0;
        for (Block& block : kernel.blocks) {
            for (Instruction& instruction : block.instructions)
                instruction.timedOp = count++;
        }
        return imitatedCodeOf(kernel, launch, arrays);
    }
    TimedCode code{std::move(kernel.machineCode)};
    for (const Block& block : kernel.blocks)
        code.blocks.push_back({block.machineCode});
    return code;
}

} // namespace warpscope::ir
