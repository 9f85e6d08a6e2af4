#pragma once

#include "model/ptx/code/job.h"

namespace warpscope::ptx {

/// A .param variable, held in a register per member so that values and pointers pass through an
/// inlined call as plain copies.
class ParameterStore {
public:
    struct Cell {
        ir::Reg reg = 0;
        int bytes = 0;
    };

    void define(std::int64_t offset, Cell cell) { members[offset] = cell; }
    void write(Emitter& emitter, std::int64_t offset, int bytes, ir::Operand value);
    /// The bytes may lie in several members. Those that lie in none become a member.
    ir::Operand read(Emitter& emitter, std::int64_t offset, int bytes);
    /// Gives each member that this store has the value of its bytes in `source`.
    void copyFrom(Emitter& emitter, ParameterStore& source);

    const std::map<std::int64_t, Cell>& cells() const { return members; }

private:
    std::map<std::int64_t, Cell> members;
};

} // namespace warpscope::ptx
