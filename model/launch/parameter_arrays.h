#pragma once

#include "model/ir/ir.h"

namespace warpscope::source {

/// Puts each launch's arguments into the arrays that its kernel reads them from. A launch that
/// passes other values than an earlier one gets arrays of its own, and a kernel that names them.
void fillParameterArrays(ir::Program& program);

} // namespace warpscope::source
