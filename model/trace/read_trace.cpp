#include "model/trace/read_trace.h"

#include <algorithm>

namespace warpscope {
namespace {

/// Only a file full of invented opcodes has more.
constexpr std::size_t kMaxDistinctRemarks = 100;
constexpr std::string_view kFurtherRemarks = "there are further problems like those above";
constexpr std::string_view kCutOffRemark =
    "the trace is cut off in this line, and was read up to it";

} // namespace

void TraceReading::remark(const LineReader& lines, Severity severity, std::string_view code,
                          std::string_view message, std::string_view part) {
    const auto findEarlier = [&] {
        return std::ranges::find_if(diagnostics, [&](const Diagnostic& each) {
            return each.code == code && each.message == message;
        });
    };
    auto earlier = findEarlier();
    if (earlier == diagnostics.end() && diagnostics.size() >= kMaxDistinctRemarks) {
        message = kFurtherRemarks;
        earlier = findEarlier();
    }
    if (earlier != diagnostics.end()) {
        ++earlier->count;
        return;
    }
    diagnostics.push_back(lines.diagnostic(severity, std::string(message), part));
    diagnostics.back().code = code;
}

void TraceReading::remarkCutOff(const LineReader& lines) {
    remark(lines, Severity::Warning, codes::kUncountedTail, kCutOffRemark,
           lines.line().substr(lines.line().size()));
}

TraceFormat formatOfTrace(const InputFile& file, const Control& control) {
    const std::optional<TraceFormat> format = recogniseTrace(file, control);
    if (!format || format == TraceFormat::ProfilerCsv)
        throw InputError("this is not a trace from Accel-Sim or mem_trace, CSV with the columns "
                         "lane0 to lane31, or a list of addresses",
                         {}, InputError::Kind::Invalid, file.name);
    return *format;
}

void readTrace(const InputFile& file, TraceFormat format, TraceReading& reading) {
    if (format == TraceFormat::KernelList)
        return readKernelList(file, reading);

    LineReader lines(file, reading.control, reading.bytesLeft);
    if (format == TraceFormat::AccelSim)
        readAccelSim(lines, reading);
    else if (format == TraceFormat::MemTrace)
        readMemTrace(lines, reading);
    else if (format == TraceFormat::NativeCsv)
        readNativeCsv(lines, reading);
    else
        readAddressList(lines, reading);

    reading.bytesLeft -= std::min(reading.bytesLeft, lines.bytesRead());
    if (lines.cutOff() && !lines.unterminated())
        reading.remarkCutOff(lines);
}

} // namespace warpscope
