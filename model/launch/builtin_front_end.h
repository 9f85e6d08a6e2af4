#pragma once

#include "model/base/control.h"
#include "model/scenario/scenario.h"

namespace warpscope {

/// Translates a snippet or CUDA C file as written. Notes and warnings go to `diagnostics`, and an
/// error is thrown as InputError.
Translation translateAsWritten(const Scenario& scenario, const Machine& machine,
                               Diagnostics& diagnostics, const Control& control);

/// The same program, with the marks of model/ir/marked_reads.h.
ir::Program translateWithMarkedReads(const Scenario& scenario, const Machine& machine,
                                     const Control& control);

} // namespace warpscope
