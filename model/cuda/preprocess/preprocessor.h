#pragma once

#include "model/cuda/preprocess/source_unit.h"

namespace warpscope::source {

/// Fills the unit's files, tokens and macros from its scenario's text.
void preprocess(SourceUnit& unit);

} // namespace warpscope::source
