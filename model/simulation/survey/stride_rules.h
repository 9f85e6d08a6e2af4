#pragma once

#include "model/executor/warp.h"
#include "model/simulation/survey/repeats.h"

namespace warpscope {

/// The strides of the result of an arithmetic step that the warp is about to run, from those of its
/// operands. It confines or pins the axes, so that they hold in every repeat and every active lane.
Strides stridesOfResult(const ir::CodeStep& step, const ir::Warp& warp,
                        const std::array<Strides, 3>& operands, Repeats& repeats);

} // namespace warpscope
