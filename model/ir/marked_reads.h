#pragma once

// On request, the built-in front end leaves a mark wherever the source reads an integer by name.
// A mark is a copy that nothing uses, so a program runs the same with them, and a pass can turn
// them into a record of what each variable held.

#include "model/ir/ir.h"

namespace warpscope::ir {

inline Instruction markedRead(Type type, Operand value, Reg unused, const SourceRange& range) {
    return {.opcode = Opcode::Move,
            .type = type,
            .results = {unused},
            .operands = {value},
            .range = range,
            .note = "read"};
}

inline bool isMarkedRead(const Instruction& instruction) {
    return instruction.opcode == Opcode::Move && !instruction.note.empty();
}

} // namespace warpscope::ir
