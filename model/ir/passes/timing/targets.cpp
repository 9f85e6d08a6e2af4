#include "model/ir/passes/timing/targets.h"

#include "model/ir/passes/specialise.h"

#include <algorithm>

namespace warpscope::ir::timing {

Targets::Targets(const Kernel& kernel, const Launch& launch, const std::vector<Array>& arrays)
    : kernel_(kernel), ofRegisters_(kernel.registerCount, kNone) {
    for (const Array& array : arrays)
        ofArrays_.push_back({array.info.space, static_cast<ArrayId>(ofArrays_.size()), false,
                             array.info.space == Space::Constant});
    for (const PointerParameter& pointer : kernel.pointers) {
        const auto number = static_cast<std::size_t>(
            std::ranges::find(kernel.parameters, pointer.reg) - kernel.parameters.begin());
        const ArrayId array =
            number < launch.arguments.size() ? arrayNamedBy(launch.arguments[number]) : kNone;
        if (array != kNone && pointer.restricted && kernel.isAsWritten)
            ofArrays_[array].restricted = ofArrays_[array].readOnly = true;
    }
    for (const Block& block : kernel.blocks) {
        for (const Instruction& each : block.instructions) {
            if (isAccess(each.opcode)) {
                const ArrayId array = arrayNamedBy(each.operands[0]);
                if (each.opcode != Opcode::Load && array != kNone)
                    ofArrays_[array].readOnly = false;
            } else if (!each.results.empty() && (each.opcode == Opcode::Move ||
                                                 bytesOf(resultType(operationOf(each))) == 8)) {
                for (const Operand& operand : each.operands) {
                    if (const ArrayId array = arrayNamedBy(operand); array != kNone)
                        ofRegisters_[each.results[0]] = array;
                }
            }
        }
    }
}

ArrayId Targets::arrayNamedBy(const Operand& operand) const {
    if (operand.isRegister())
        return ofRegisters_[operand.bits];
    return operand.kind == Operand::Kind::Pointer && arrayOf(operand.bits) < ofArrays_.size()
               ? static_cast<ArrayId>(arrayOf(operand.bits))
               : kNone;
}

Target Targets::of(const Operand& pointer) const {
    const ArrayId array = arrayNamedBy(pointer);
    return array == kNone ? Target{} : ofArrays_[array];
}

Target Targets::ofAccess(const Instruction& access) const {
    Target target = of(access.operands[0]);
    target.readOnly |=
        access.opcode == Opcode::LoadTexel ||
        (access.site != kNoSite && kernel_.sites[access.site].cacheOp == CacheOp::Nc);
    return target;
}

bool mayChange(const Target& store, const Target& load) {
    if (load.readOnly || store.space != load.space)
        return false;
    return store.array == load.array || store.array == kNone || load.array == kNone ||
           (load.space == Space::Global && !store.restricted && !load.restricted);
}

} // namespace warpscope::ir::timing
