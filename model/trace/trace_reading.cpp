#include "model/trace/trace_reading.h"

#include <algorithm>

namespace warpscope {
namespace {

/// Only a file full of invented opcodes causes more different remarks than this.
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

void TraceReading::remarkMisaligned(const LineReader& lines, std::string_view cell) {
    remark(lines, Severity::Warning, codes::kMisalignedAddress,
           "this address is not a multiple of the width, so a GPU would fault; "
           "addresses count bytes, not elements",
           cell);
}

void TraceReading::remarkCutOff(const LineReader& lines) {
    remark(lines, Severity::Warning, codes::kUncountedTail, kCutOffRemark,
           lines.line().substr(lines.line().size()));
}

void TraceReading::readLines(const InputFile& file, const std::function<void(LineReader&)>& read) {
    LineReader lines(file, control, bytesLeft);
    read(lines);
    bytesLeft -= std::min(bytesLeft, lines.bytesRead());
    if (lines.cutOff() && !lines.unterminated())
        remarkCutOff(lines);
}

} // namespace warpscope
