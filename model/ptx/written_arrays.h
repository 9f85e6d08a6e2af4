#pragma once

#include "model/scenario/scenario.h"

namespace warpscope::ptx {

/// What the built-in front end made of the scenario that is being compiled.
struct WrittenForm {
    Translation translation;
    Diagnostics diagnostics;
};

/// PTX declares only bytes. Gives the compiled arrays the types, shapes and first values of their
/// declarations, with the sliders and notes that belong to those.
void describeArraysAsWritten(Translation& compiled, const WrittenForm& written,
                             Diagnostics& diagnostics);

} // namespace warpscope::ptx
