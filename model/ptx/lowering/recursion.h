#pragma once

// A call to a function that is already being inlined jumps back to that copy. The caller's live
// registers and a number that says where to return go on the IR's hidden stack.

#include "model/ptx/lowering/parameter_store.h"

namespace warpscope::ptx {

using ParameterStores = std::vector<std::shared_ptr<ParameterStore>>;

struct CallStores {
    ParameterStores arguments;
    ParameterStores returns;
};

struct RecursiveCall {
    CallStores stores;
    ir::BlockId call = 0;   ///< Empty, and jumps to `resume` for now.
    ir::BlockId resume = 0; ///< Empty, and jumps to what follows the call.
};

struct InlinedCall {
    CallStores stores;
    ir::BlockId preamble = 0; ///< Empty. Only the outermost call passes through it.
    ir::BlockId entry = 0;
    ir::BlockId exit = 0;
    std::vector<RecursiveCall> recursions;
};

/// The emitter is at the end of the function's exit block, and is left where the outermost call
/// goes on. Each level adds `frameBytes` to the register `localShift`.
void connectRecursions(Emitter& emit, const InlinedCall& inlined, ir::Reg localShift,
                       std::uint64_t frameBytes);

} // namespace warpscope::ptx
