#pragma once

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

void lowerStatement(Context& c, const Stmt& statement);

} // namespace warpscope::source
