#pragma once

// What kind of trace a file holds follows from its content alone.

#include "model/base/control.h"
#include "model/trace/trace_format.h"

namespace warpscope {

/// The file's format, or null for code and any other text. Throws InputError if the file cannot be
/// read.
const TraceFormat* recogniseTrace(const InputFile& file, const Control& control = {});
/// The same, but it also throws for a file that is no trace.
const TraceFormat& formatOfTrace(const InputFile& file, const Control& control = {});

} // namespace warpscope
