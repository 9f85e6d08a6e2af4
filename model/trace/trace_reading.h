#pragma once

#include "model/base/diagnostic_codes.h"
#include "model/trace/line_reader.h"
#include "model/trace/trace_format.h"
#include "model/trace/trace_sink.h"

#include <limits>

namespace warpscope {

/// One pass over a trace: where its contents go, and when to stop.
struct TraceReading {
    TraceSink& sink;
    Diagnostics& diagnostics;
    Control control;
    /// How much more text may be read. At zero the trace is treated as ended.
    std::uint64_t bytesLeft = std::numeric_limits<std::uint64_t>::max();
    /// Finds a file that a kernel list names.
    std::function<FileLookup(const std::string& name)> findListed;
    const Files* files = nullptr; ///< Where the warps that wait their turn may be put aside.

    /// Reports at `part` of the current line. Repeats are counted at the first place.
    void remark(const LineReader& lines, Severity severity, std::string_view code,
                std::string_view message, std::string_view part = {});
    /// For an address, in `cell`, that is not a multiple of its access's width.
    void remarkMisaligned(const LineReader& lines, std::string_view cell);
    /// For a last line that is incomplete.
    void remarkCutOff(const LineReader& lines);
    /// Gives the file's lines to `read`, within `bytesLeft`, and reports a cut-off end.
    void readLines(const InputFile& file, const std::function<void(LineReader&)>& read);
};

} // namespace warpscope
