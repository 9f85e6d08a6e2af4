#pragma once

#include "model/ir/passes/draft/code.h"

namespace warpscope::passes {

/// Drops unreachable code, and the copies that lowering leaves.
void removeCopies(Code& code, const Control& control);

/// The registers that an effect or a branch depends on. A load is an effect only if `loadsStay`, or
/// if the assembler may not touch it.
std::vector<bool> usedRegisters(const Code& code, bool loadsStay);
/// Drops the steps that usedRegisters finds no need for.
void removeUnused(Code& code, bool loadsStay);

} // namespace warpscope::passes
