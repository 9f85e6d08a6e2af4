#include "model/cuda/lowering/register_arrays.h"

#include "model/base/diagnostic_codes.h"
#include "model/cuda/lowering/storage.h"
#include "model/cuda/lowering/value_flow.h"
#include "model/ir/passes/register_pressure.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

constexpr std::uint64_t kRegisterBytes = 4;

class ThreadArrayPlacer {
public:
    ThreadArrayPlacer(Context& c, int registerLimit, int scalarWords)
        : c(c), flow(c.code), registerLimit(registerLimit),
          wantedRegisters(static_cast<std::uint64_t>(scalarWords)) {}

    void run() {
        for (const Placement& placement : c.storage.placements)
            if (c.memory.arrays[placement.array].info.space == Space::Local)
                examine(placement);
        separateMixedAccesses();
        wantedRegisters += registersOfArrays();
        for (auto& [access, arrays] : targets)
            if (!reasons.contains(arrays[0]))
                access->site = ir::kNoSite;
        for (const Placement& placement : c.storage.placements)
            if (c.memory.arrays[placement.array].info.space == Space::Local)
                conclude(placement);
    }

private:
    void examine(const Placement& placement) {
        constexpr std::uint64_t kRegisterFileBytes =
            255 * kRegisterBytes; // A thread has at most 255 registers.
        const ir::ArrayId array = placement.array;
        c.work.steps += flow.effectCount() / 16;
        if (placement.name != nullptr)
            const Descent descent(c, *placement.name);
        if (placement.staysInMemory)
            reasons[array] = "as a snippet's local arrays always are";
        else if (c.memory.arrays[array].info.bytes > kRegisterFileBytes)
            reasons[array] = "since it is larger than a thread's 255 registers";
        for (const ValueFlow::Use& use : flow.usesOf(array))
            noteUse(array, use);
    }

    void noteUse(ir::ArrayId array, const ValueFlow::Use& use) {
        ir::Instruction& effect = *use.effect;
        const bool access = use.isAddressOf(ir::Opcode::Load) || use.isAddressOf(ir::Opcode::Store);
        if (access)
            targets[&effect].push_back(array);
        if (!access)
            reasons.try_emplace(
                array, fmt::format("since its address escapes on line {}", effect.range.line));
        else if (flow.varies(effect.operands[0]))
            reasons.try_emplace(
                array, fmt::format("since the index on line {} is not known at compile time",
                                   effect.range.line));
    }

    /// An access that may reach either registers or memory needs everything in memory.
    void separateMixedAccesses() {
        std::set<const ir::Instruction*> reachElsewhere;
        for (const ValueFlow::Use& use : flow.usesOf([&](ir::ArrayId array) {
                 return array >= c.memory.arrays.size() ||
                        c.memory.arrays[array].info.space != Space::Local;
             }))
            if (use.operand == 0)
                reachElsewhere.insert(use.effect);
        for (std::size_t known = ~std::size_t{0}; known != reasons.size();) {
            known = reasons.size();
            for (const auto& [access, arrays] : targets) {
                if (reachElsewhere.contains(access) ||
                    std::ranges::any_of(arrays,
                                        [&](ir::ArrayId each) { return reasons.contains(each); }))
                    for (const ir::ArrayId array : arrays)
                        reasons.try_emplace(array, "since a pointer may lead to it or to memory");
            }
        }
    }

    std::uint64_t registersOfArrays() const {
        std::uint64_t bytes = 0;
        for (const Placement& placement : c.storage.placements) {
            const ArrayInfo& info = c.memory.arrays[placement.array].info;
            if (info.space == Space::Local && !info.extents.empty() &&
                !reasons.contains(placement.array))
                bytes += info.bytes;
        }
        return bytes / kRegisterBytes;
    }

    bool isAccessed(ir::ArrayId array) const {
        return std::ranges::any_of(
            targets, [&](const auto& each) { return std::ranges::count(each.second, array) > 0; });
    }

    void conclude(const Placement& placement) {
        ArrayInfo& info = c.memory.arrays[placement.array].info;
        const auto reason = reasons.find(placement.array);
        info.inRegisters = reason == reasons.end();
        if (placement.name == nullptr || info.assumed || (info.inRegisters && info.extents.empty()))
            return;
        const std::string name = inQuotes(info.name);
        if (!info.inRegisters)
            c.unit.report(Severity::Note, *placement.name,
                          name + " is in local memory, " + reason->second + ".",
                          codes::kArrayInLocalMemory);
        else if (wantedRegisters >= static_cast<std::uint64_t>(registerLimit))
            c.unit.report(Severity::Warning, *placement.name,
                          fmt::format("{} belongs in registers, but the kernel's values need {} of "
                                      "them and a thread may have {}. The traffic of the spills "
                                      "is not counted.",
                                      name, wantedRegisters, registerLimit),
                          codes::kUncountedSpills);
        else if (isAccessed(placement.array))
            c.unit.report(Severity::Note, *placement.name,
                          name + " is in registers, since its indices are constant once "
                                 "fixed-count loops are unrolled.",
                          codes::kArrayInRegisters);
    }

    Context& c;
    ValueFlow flow;
    int registerLimit;
    std::uint64_t wantedRegisters = 0;
    std::map<ir::Instruction*, std::vector<ir::ArrayId>> targets;
    std::map<ir::ArrayId, std::string> reasons; ///< Why each array that is in memory is there.
};

} // namespace

void placeThreadArrays(Context& c, int registerLimit) {
    const auto isLocal = [&](const Placement& each) {
        return c.memory.arrays[each.array].info.space == Space::Local;
    };
    // No kernel has more live values than the IR has registers, and a snippet's are not kept.
    const bool mayBeCrowded =
        !c.unit.snippet && c.code.kernel.registerCount > static_cast<std::uint32_t>(registerLimit);
    const int scalarWords = mayBeCrowded ? ir::wordsCarriedRoundALoop(c.code.kernel) : 0;
    if (scalarWords >= registerLimit)
        addDiagnostic(c.unit.diagnostics,
                      warningOf(codes::kUncountedSpills, {},
                                fmt::format("A loop keeps values in {} registers, and a thread may "
                                            "have {}. The traffic of the spills is not counted.",
                                            scalarWords, registerLimit)));
    if (std::ranges::any_of(c.storage.placements, isLocal))
        ThreadArrayPlacer(c, registerLimit, scalarWords).run();
}

} // namespace warpscope::source
