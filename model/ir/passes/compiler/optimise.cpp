#include "model/ir/passes/compiler/optimise.h"

#include "model/ir/evaluate.h"
#include "model/ir/passes/assembler/assembler.h"
#include "model/ir/passes/compiler/compiler.h"
#include "model/ir/passes/compiler/locations.h"
#include "model/ir/passes/draft/cleanup.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace warpscope::passes {
namespace {

/// Each round deals with one more level of nested loops.
constexpr int kMaxOptimisingRounds = 8;
constexpr int kFirstWithReadOnlyLoads = 35;

DraftStep::Role roleOf(const ir::Instruction& instruction, CacheOp cacheOp) {
    if (instruction.opcode == ir::Opcode::Unknown && instruction.results.empty())
        return DraftStep::Role::Fence;
    if (!ir::isAccess(instruction.opcode))
        return DraftStep::Role::Plain;
    if (instruction.site == ir::kNoSite)
        return DraftStep::Role::Silent;
    const bool ordinary = cacheOp == CacheOp::Default || cacheOp == CacheOp::Nc ||
                          instruction.opcode == ir::Opcode::Atomic;
    const bool vectorAtomic =
        instruction.opcode == ir::Opcode::Atomic && instruction.results.size() > 1;
    return ordinary && !vectorAtomic ? DraftStep::Role::Adjustable : DraftStep::Role::Plain;
}

Draft draftOf(const ir::Kernel& kernel) {
    Draft code{{}, kernel.registerCount, kernel.parameters, kernel.pointers};
    for (const ir::Block& block : kernel.blocks) {
        code.blocks.push_back({{}, block.terminator});
        for (const ir::Instruction& instruction : block.instructions) {
            DraftStep step{instruction};
            if (step.isAccess() && step.site != ir::kNoSite)
                step.cacheOp = kernel.sites[step.site].cacheOp;
            step.role = roleOf(step, step.cacheOp);
            step.extendsResult = !ir::isFloat(step.type);
            code.blocks.back().steps.push_back(std::move(step));
        }
    }
    return code;
}

void writeBack(Draft& code, ir::Kernel& kernel) {
    std::map<std::pair<std::uint32_t, CacheOp>, std::uint32_t> sites;
    const std::vector<Site> written = std::exchange(kernel.sites, {});
    rewriteSteps(code, [&](Emitter& emit, DraftStep step) {
        if (step.offset != 0)
            step.operands[0] =
                emit.op(ir::Opcode::Add, ir::Type::U64, {step.operands[0], literal(step.offset)});
        if (step.role == DraftStep::Role::Silent) {
            step.site = ir::kNoSite;
        } else if (step.isAccess()) {
            const auto [entry, added] = sites.try_emplace({step.site, step.cacheOp}, sites.size());
            if (added)
                kernel.sites.emplace_back(written[step.site]).cacheOp = step.cacheOp;
            step.site = entry->second;
        }
        emit.emit(std::move(step));
    });
    kernel.blocks.clear();
    for (const DraftBlock& block : code.blocks)
        kernel.blocks.push_back({{block.steps.begin(), block.steps.end()}, block.terminator});
    kernel.registerCount = code.registerCount;
    kernel.parameters = code.parameters;
    kernel.pointers = code.pointers;
    kernel.isAsWritten = false;
}

template <typename Visit>
void forEachStepOf(Draft& code, Visit visit) {
    for (DraftBlock& block : code.blocks)
        std::ranges::for_each(block.steps, visit);
}

/// A `__restrict__` pointer that nothing writes through is read as `__ldg` reads, const or not.
void findReadOnlyLoads(Draft& code) {
    std::set<Origin> written;
    bool writesAnywhere = false;
    forEachStepOf(code, [&](const DraftStep& step) {
        if (!step.isAccess() || step.opcode == ir::Opcode::Load || ir::isTexelAccess(step.opcode))
            return;
        written.insert(step.origin);
        writesAnywhere = writesAnywhere || step.space == StateSpace::Generic;
    });
    forEachStepOf(code, [&](DraftStep& step) {
        if (step.opcode == ir::Opcode::Load && step.role == DraftStep::Role::Adjustable &&
            step.origin.restricted && !writesAnywhere && !written.contains(step.origin))
            step.cacheOp = CacheOp::Nc;
    });
}

/// Those that plain stores write and nothing else touches. Unused loads must be gone.
std::set<ir::ArrayId> unreadSharedArrays(Draft& code, const Layout& arrays) {
    std::set<ir::ArrayId> unread;
    std::set<ir::ArrayId> needed;
    bool readsAnywhere = false;
    forEachStepOf(code, [&](const DraftStep& step) {
        if (!step.isAccess())
            return;
        const bool stores =
            step.opcode == ir::Opcode::Store && step.role == DraftStep::Role::Adjustable;
        readsAnywhere = readsAnywhere || (step.space == StateSpace::Generic && !stores);
        if (step.space == StateSpace::Shared &&
            arrays[step.origin.index].size == ir::Array::Size::Fixed)
            (stores ? unread : needed).insert(step.origin.index);
    });
    std::erase_if(unread, [&](ir::ArrayId id) { return readsAnywhere || needed.contains(id); });
    return unread;
}

void markSubroutine(DraftStep& step) {
    const bool root = step.opcode == ir::Opcode::Math &&
                      step.mode == static_cast<std::uint8_t>(ir::MathFunction::Sqrt);
    const bool slowDivision =
        ir::divides(step.opcode) && step.mode != ir::kApproximate &&
        (ir::isFloat(step.type) || (ir::bytesOf(step.type) == 8 && step.operands[1].isRegister()));
    if (root || slowDivision)
        step.role = DraftStep::Role::Subroutine;
}

void compile(Draft& code, const Layout& arrays, int computeCapability, const Control& control) {
    const auto tidy = [&](bool changed) {
        if (changed)
            simplify(code, control);
        return changed;
    };
    simplify(code, control);
    traceSpaces(code, arrays, control);
    if (computeCapability >= kFirstWithReadOnlyLoads)
        findReadOnlyLoads(code);
    const std::set<ir::ArrayId> unread = unreadSharedArrays(code, arrays);
    for (DraftBlock& block : code.blocks) {
        std::erase_if(block.steps, [&](const DraftStep& step) {
            return step.space == StateSpace::Shared && unread.contains(step.origin.index);
        });
    }
    tidy(!unread.empty());
    tidy(rotateLoops(code, control));
    for (int round = 0; round < kMaxOptimisingRounds; ++round) {
        const bool joined = tidy(joinCommonAccesses(code, arrays, control));
        const bool removed = tidy(removeRepeatedAccesses(code, arrays, control));
        const bool moved = tidy(keepInRegisters(code, arrays, control));
        if (!tidy(unrollCountedLoops(code, control)) && !joined && !removed && !moved)
            break;
    }
    tidy(unrollLongLoops(code, control));
}

void assemble(Draft& code, Layout& arrays, int computeCapability, const Control& control) {
    forEachStepOf(code, markSubroutine);
    traceSpaces(code, arrays, control);
    narrowLoads(code);
    mergeAccesses(code, arrays, Merging::AsCompilerToo, computeCapability, control);
    rewriteAtomics(code, computeCapability, control);
    removeCopies(code, control);
    removeUnused(code, true);
}

bool outlastsTheKernel(const DraftStep& step) {
    if (!step.isAccess())
        return step.role == DraftStep::Role::Fence && !step.operands.empty();
    const bool leavesTheChip =
        step.space == StateSpace::Global || step.space == StateSpace::Generic;
    return step.role == DraftStep::Role::Plain ||
           (step.opcode != ir::Opcode::Load && step.opcode != ir::Opcode::LoadTexel &&
            leavesTheChip);
}

} // namespace

ir::Program optimised(ir::Program program, int computeCapability, const Control& control) {
    std::map<std::pair<std::shared_ptr<const ir::Kernel>, std::uint64_t>,
             std::shared_ptr<const ir::Kernel>>
        done;
    for (ir::Launch& launch : program.launches) {
        std::shared_ptr<const ir::Kernel>& result =
            done[{launch.kernel, launch.dynamicSharedBytes}];
        if (!result) {
            ir::Kernel kernel = *launch.kernel;
            Draft code = draftOf(kernel);
            Layout arrays(program.arrays, launch.dynamicSharedBytes);
            compile(code, arrays, computeCapability, control);
            assemble(code, arrays, computeCapability, control);
            writeBack(code, kernel);
            result = std::make_shared<const ir::Kernel>(std::move(kernel));
        }
        launch.kernel = result;
    }
    return program;
}

DeadCode deadCodeIn(const ir::Program& program, const Control& control) {
    DeadCode dead;
    std::vector<ir::Array> arrays = program.arrays;
    std::set<const ir::Kernel*> seen;
    for (const ir::Launch& launch : program.launches) {
        if (!seen.insert(launch.kernel.get()).second)
            continue;
        Draft code = draftOf(*launch.kernel);
        traceSpaces(code, Layout(arrays), control);
        const std::vector<bool> used = usedRegisters(code, false);
        std::map<std::uint32_t, bool> usedBySite;
        forEachStepOf(code, [&](const DraftStep& step) {
            dead.everything = dead.everything && !outlastsTheKernel(step);
            if (step.opcode == ir::Opcode::Load && step.role == DraftStep::Role::Adjustable)
                usedBySite[step.site] |=
                    std::ranges::any_of(step.results, [&](ir::Reg reg) { return used[reg]; });
        });
        for (const auto& [site, isUsed] : usedBySite) {
            if (!isUsed)
                dead.loads.push_back(launch.kernel->sites[site]);
        }
        removeUnused(code, false);
        for (const ir::ArrayId id : unreadSharedArrays(code, Layout(arrays)))
            dead.arrays.push_back(arrays[id].info);
    }
    return dead;
}

} // namespace warpscope::passes
