#pragma once

#include "model/cuda/preprocess/source_unit.h"

namespace warpscope::source {

/// Carries out the pragmas among the unit's expanded tokens, written with #pragma or as
/// _Pragma("..."). `unroll` stays as one token, `pack` sets Token::packBytes on all that follows,
/// and the others are dropped.
void obeyPragmas(SourceUnit& unit);

} // namespace warpscope::source
