#include "model/launch/uncounted_traffic.h"

#include "model/base/diagnostic_codes.h"
#include "model/ir/passes/specialise.h"

#include <map>

namespace warpscope::source {
namespace {

/// By place and code, so that the copies of an instruction give one warning.
using UncountedWarnings = std::map<std::pair<SourceRange, std::string_view>, std::string>;

UncountedWarnings uncountedIn(const ir::Kernel& kernel) {
    UncountedWarnings found;
    std::optional<SourceRange> recursion;
    for (const ir::Block& block : kernel.blocks) {
        for (const ir::Instruction& each : block.instructions) {
            if (!each.uncountedCode.empty())
                found.try_emplace({each.range, each.uncountedCode}, each.note);
            if (each.opcode == ir::Opcode::Push)
                recursion = each.range;
        }
    }
    if (recursion)
        found.try_emplace({*recursion, codes::kUncountedCallStack},
                          "a recursive call saves registers in local memory, and that traffic is "
                          "not counted");
    return found;
}

} // namespace

void warnOfUncountedTraffic(const ir::Program& program, Diagnostics& diagnostics) {
    UncountedWarnings reached;
    std::map<const ir::Kernel*, bool> hasAny;
    for (const ir::Launch& launch : program.launches) {
        const auto [entry, added] = hasAny.try_emplace(launch.kernel.get());
        if (added)
            entry->second = !uncountedIn(*launch.kernel).empty();
        if (entry->second)
            reached.merge(uncountedIn(ir::specialise(launch)));
    }
    for (const auto& [key, message] : reached)
        diagnostics.push_back(warningOf(key.second, key.first, message));
}

} // namespace warpscope::source
