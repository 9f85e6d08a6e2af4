#pragma once

#include "model/cuda/preprocess/source_unit.h"

namespace warpscope::source {

/// Defines what nvcc and the runtime's headers define for device code on 64-bit Linux, by the
/// unit's target and toolkit.
void definePredefinedMacros(SourceUnit& unit);

/// Says so if the code asks for a macro that only the "a" or "f" target of its GPU defines, since
/// such code usually has its real kernel behind that test.
void noteMissingTargetMacro(const SourceUnit& unit, const Token& name);

} // namespace warpscope::source
