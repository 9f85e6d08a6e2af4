#pragma once

#include "model/base/control.h"
#include "model/scenario/scenario.h"

namespace warpscope {

/// Work for another thread, which is told to stop when NVRTC is done.
using WhileCompiling = std::function<void(const std::stop_token&)>;

/// Translates with the front end that was asked for. A snippet stays as written unless that is
/// NVRTC. Auto gives a whole kernel to NVRTC, or without it to our imitation. Notes and warnings go
/// to `diagnostics`, and an error is thrown as InputError.
///
/// `whileCompiling` is called only if NVRTC keeps us waiting for a kernel that Compiler::Optimised
/// can translate too.
Translation translate(const Scenario& scenario, Compiler asked, const Machine& machine,
                      Diagnostics& diagnostics, const Control& control,
                      const WhileCompiling& whileCompiling = {});

/// The text of an export, which runs as it did when it was made. A kernel's export names its front
/// end. One that does not was made when Auto meant as written, wherever that could be read.
std::string withFrontEndOfExport(const Scenario& exported);

} // namespace warpscope
