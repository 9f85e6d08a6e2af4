#include "model/ptx/lowering/parameter_store.h"

namespace warpscope::ptx {

void ParameterStore::write(Emitter& emitter, std::int64_t offset, int bytes, ir::Operand value) {
    const auto [member, added] = members.try_emplace(offset);
    if (added)
        member->second.reg = emitter.newRegister();
    member->second.bytes = std::max(member->second.bytes, bytes);
    emitter.assign(member->second.reg, value);
}

ir::Operand ParameterStore::read(Emitter& emitter, std::int64_t offset, int bytes) {
    using enum ir::Opcode;
    constexpr ir::Type kWord = ir::Type::U64;
    std::optional<ir::Operand> value;
    for (auto member = members.upper_bound(offset - 8);
         member != members.end() && member->first < offset + bytes; ++member) {
        const Cell cell = member->second;
        const std::int64_t distance = member->first - offset;
        if (distance == 0 && cell.bytes >= bytes)
            return ir::Operand::reg(cell.reg);
        if (distance + cell.bytes <= 0)
            continue;
        const ir::Operand bits =
            emitter.convert(kWord, unsignedOf(cell.bytes), ir::Operand::reg(cell.reg));
        const ir::Operand part = emitter.op(distance < 0 ? ShiftRight : ShiftLeft, kWord,
                                            {bits, literal(8 * std::abs(distance))});
        value = value ? emitter.op(Or, kWord, {*value, part}) : part;
    }
    if (value)
        return *value;
    define(offset, {emitter.newRegister(), bytes});
    return ir::Operand::reg(members[offset].reg);
}

void ParameterStore::copyFrom(Emitter& emitter, ParameterStore& source) {
    for (const auto& [offset, cell] : members)
        emitter.assign(cell.reg, source.read(emitter, offset, cell.bytes));
}

} // namespace warpscope::ptx
