#include "model/cuda/lowering/register_arrays.h"

#include "model/cuda/lowering/storage.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

using RegisterGraph = std::vector<std::vector<ir::Reg>>;

std::vector<bool> reachedFrom(const RegisterGraph& graph, std::vector<ir::Reg> open) {
    std::vector<bool> reached(graph.size());
    while (!open.empty()) {
        const ir::Reg reg = open.back();
        open.pop_back();
        if (!reached[reg])
            open.insert(open.end(), graph[reg].begin(), graph[reg].end());
        reached[reg] = true;
    }
    return reached;
}

class ThreadArrayPlacer {
public:
    explicit ThreadArrayPlacer(Context& c)
        : c(c), kernel(c.code.kernel), pointerFlow(kernel.registerCount) {}

    void run() {
        findVarying();
        for (const Placement& placement : c.storage.placements)
            if (c.arrays[placement.array].info.space == Space::Local)
                examine(placement);
        separateMixedAccesses();
        for (auto& [access, arrays] : targets)
            if (!reasons.contains(arrays[0]))
                access->site = ir::kNoSite;
        for (const Placement& placement : c.storage.placements)
            if (c.arrays[placement.array].info.space == Space::Local)
                conclude(placement);
    }

private:
    void findVarying() {
        // The regions are nodes too, after the registers.
        const auto nodeOf = [&](RegionId region) { return kernel.registerCount + region; };
        RegisterGraph flow(kernel.registerCount + c.code.regions.size());
        std::vector<ir::Reg> sources = kernel.parameters;
        for (ir::Block& block : kernel.blocks)
            for (ir::Instruction& instruction : block.instructions)
                link(instruction, flow, sources);
        for (RegionId id = 0; id < c.code.regions.size(); ++id) {
            if (c.code.regions[id].opaque)
                sources.push_back(nodeOf(id));
            for (const Operand& condition : c.code.regions[id].conditions)
                if (condition.isRegister())
                    flow[condition.bits].push_back(nodeOf(id));
        }
        for (const auto& [reg, innermost] : c.code.guardedAssignments)
            for (RegionId id = innermost; id > c.code.registerRegions[reg];
                 id = c.code.regions[id].parent)
                flow[nodeOf(id)].push_back(reg);
        varying = reachedFrom(flow, sources);
    }

    void link(ir::Instruction& instruction, RegisterGraph& flow, std::vector<ir::Reg>& sources) {
        if (!ir::isPure(instruction.opcode)) {
            sources.insert(sources.end(), instruction.results.begin(), instruction.results.end());
            effects.push_back(&instruction);
            return;
        }
        const ir::Reg result = instruction.results[0];
        const bool mayPoint =
            ir::bytesOf(ir::resultType({instruction.opcode, instruction.type})) == 8;
        for (const Operand& operand : instruction.operands) {
            if (operand.isRegister())
                flow[operand.bits].push_back(result);
            if (operand.isRegister() && mayPoint)
                pointerFlow[operand.bits].push_back(result);
            if (operand.kind == Operand::Kind::Pointer && mayPoint)
                pointerSources[arrayOf(operand)].push_back(result);
        }
    }

    void examine(const Placement& placement) {
        constexpr std::uint64_t kRegisterFileBytes = 255 * 4; // A thread has at most 255 registers.
        const ir::ArrayId array = placement.array;
        c.steps += effects.size() / 16;
        if (placement.name != nullptr)
            const Step step(c, *placement.name);
        if (placement.staysInMemory)
            reasons[array] = "as a snippet's local arrays always are";
        else if (c.arrays[array].info.bytes > kRegisterFileBytes)
            reasons[array] = "since it is larger than a thread's 255 registers";
        const std::vector<bool> pointing = reachedFrom(pointerFlow, pointerSources[array]);
        for (ir::Instruction* effect : effects)
            for (std::size_t k = 0; k < effect->operands.size(); ++k) {
                const Operand operand = effect->operands[k];
                if (operand.isRegister()
                        ? pointing[operand.bits]
                        : operand.kind == Operand::Kind::Pointer && arrayOf(operand) == array)
                    noteUse(array, *effect, k);
            }
    }

    void noteUse(ir::ArrayId array, ir::Instruction& effect, std::size_t operand) {
        const bool access = operand == 0 && (effect.opcode == ir::Opcode::Load ||
                                             effect.opcode == ir::Opcode::Store);
        if (access)
            targets[&effect].push_back(array);
        if (!access)
            reasons.try_emplace(
                array, fmt::format("since its address escapes on line {}", effect.range.line));
        else if (effect.operands[0].isRegister() && varying[effect.operands[0].bits])
            reasons.try_emplace(
                array, fmt::format("since the index on line {} is not known at compile time",
                                   effect.range.line));
    }

    /// An access that may reach either registers or memory needs everything in memory.
    void separateMixedAccesses() {
        std::vector<ir::Reg> elsewhere;
        for (const auto& [array, sources] : pointerSources)
            if (array >= c.arrays.size() || c.arrays[array].info.space != Space::Local)
                elsewhere.insert(elsewhere.end(), sources.begin(), sources.end());
        const std::vector<bool> pointsElsewhere = reachedFrom(pointerFlow, elsewhere);
        for (std::size_t known = ~std::size_t{0}; known != reasons.size();) {
            known = reasons.size();
            for (const auto& [access, arrays] : targets) {
                const Operand address = access->operands[0];
                if ((address.isRegister() && pointsElsewhere[address.bits]) ||
                    std::ranges::any_of(arrays,
                                        [&](ir::ArrayId each) { return reasons.contains(each); }))
                    for (const ir::ArrayId array : arrays)
                        reasons.try_emplace(array, "since a pointer may lead to it or to memory");
            }
        }
    }

    void conclude(const Placement& placement) {
        ArrayInfo& info = c.arrays[placement.array].info;
        const auto reason = reasons.find(placement.array);
        info.inRegisters = reason == reasons.end();
        if (placement.name == nullptr || info.assumed || (info.inRegisters && info.extents.empty()))
            return;
        c.unit.report(
            Severity::Note, *placement.name,
            inQuotes(info.name) +
                (info.inRegisters
                     ? " is in registers and makes no requests, since its indices are constant "
                       "once fixed-count loops are unrolled."
                     : " is in local memory, " + reason->second + "."));
    }

    Context& c;
    ir::Kernel& kernel;
    RegisterGraph pointerFlow;
    std::map<ir::ArrayId, std::vector<ir::Reg>> pointerSources;
    std::vector<ir::Instruction*> effects;
    std::vector<bool> varying;
    std::map<ir::Instruction*, std::vector<ir::ArrayId>> targets;
    std::map<ir::ArrayId, std::string> reasons; ///< Why each array that is in memory is there.
};

} // namespace

void placeThreadArrays(Context& c) {
    const auto isLocal = [&](const Placement& each) {
        return c.arrays[each.array].info.space == Space::Local;
    };
    if (std::ranges::any_of(c.storage.placements, isLocal))
        ThreadArrayPlacer(c).run();
}

} // namespace warpscope::source
