// Accel-Sim's kernelslist: copies from the host and the names of trace files, in program order.

#include "model/base/csv.h"
#include "model/base/wording.h"
#include "model/trace/accel_sim_format.h"
#include "model/trace/token_cursor.h"
#include "model/trace/trace_limits.h"
#include "model/trace/trace_reading.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope {
namespace {

void readHostCopy(const LineReader& lines, TraceReading& reading) {
    std::string fields(lines.line());
    std::ranges::replace(fields, ',', ' ');
    TokenCursor cursor(fields);
    cursor.word();
    const std::optional<std::uint64_t> base = cursor.hexadecimal();
    const std::optional<std::uint64_t> bytes = cursor.decimal();
    if (base && bytes)
        reading.sink.noteAllocation(*base, *bytes);
    else
        reading.remark(lines, Severity::Warning, codes::kTraceLayout,
                       "expected MemcpyHtoD,0xADDRESS,BYTES; this copy is ignored");
}

/// The tracer's own names start with "kernel", but people rename the files.
bool listsTrace(std::string_view line) {
    const bool isRemark =
        line.starts_with('#') || line.starts_with("//") || line.find(' ') != std::string_view::npos;
    return line.starts_with("kernel") ||
           (!isRemark && line.find(".trace") != std::string_view::npos);
}

/// People group, compress or decompress the files and leave the list as it was.
InputFile findListedTrace(const LineReader& lines, const InputFile& list,
                          const TraceReading& reading) {
    std::string_view listed = trimmedCell(lines.line());
    listed.remove_prefix(listed.starts_with("./") ? 2 : 0);
    if (listed.find_first_of("/\\") != std::string_view::npos)
        throw lines.error("a listed trace must lie in the list's own folder", listed);
    const std::string name(listed);
    const std::string stem = name.ends_with(".xz") ? name.substr(0, name.size() - 3) : name;
    for (const std::string& each : {name, stem, stem + ".xz", stem + ".gz", stem + ".zst",
                                    stem + "g", stem + "g.xz", stem + "z"}) {
        FileLookup lookup = reading.findListed(each);
        if (lookup.found()) {
            lookup.file.name = utf8Of(pathFromUtf8(list.name).parent_path() / pathFromUtf8(each));
            return lookup.file;
        }
        if (lookup.outOfReach()) {
            InputError error = unreadFileError(lookup, "The trace", each, {});
            const Diagnostic place = lines.diagnostic(Severity::Error, {}, listed);
            error.diagnostic.range = place.range;
            error.diagnostic.file = place.file;
            error.diagnostic.lineText = place.lineText;
            throw InputError(error);
        }
    }
    throw lines.error(fmt::format("there is no file {} beside the list", clipped(name, 80)),
                      listed);
}

FormatMatch testKernelList(const UnknownLine& line) {
    const std::string_view text = line.text;
    const bool namesTrace = text.starts_with("kernel") && text.find(".trace") != text.npos &&
                            text.find_first_of(" ([;=") == text.npos;
    return line.nearStart && (namesTrace || text.starts_with("MemcpyHtoD,")) ? FormatMatch::Certain
                                                                             : FormatMatch::No;
}

void readKernelList(const InputFile& list, TraceReading& reading) {
    std::vector<std::pair<InputFile, double>> files;
    double totalBytes = 1;
    LineReader lines(list, {reading.control.stop, {}});
    while (lines.next()) {
        const std::string_view line = trimmedCell(lines.line());
        if (line.starts_with("MemcpyHtoD"))
            readHostCopy(lines, reading);
        if (!listsTrace(line))
            continue;
        if (files.size() == kMaxTraceLaunches)
            throw lines.error("more launches than the limit of " + formatCount(files.size()), {},
                              InputError::Kind::Limit);
        InputFile file = findListedTrace(lines, list, reading);
        const auto bytes = static_cast<double>(file.storedBytes);
        files.emplace_back(std::move(file), bytes);
        totalBytes += bytes;
    }

    const Control whole = reading.control;
    double doneBytes = 0;
    for (const auto& [file, bytes] : files) {
        if (reading.bytesLeft == 0)
            break;
        reading.control.onProgress = [whole, doneBytes, totalBytes, own = bytes](double fraction) {
            whole.progress((doneBytes + fraction * own) / totalBytes);
        };
        readAccelSim(file, reading);
        doneBytes += bytes;
    }
    reading.control = whole;
}

} // namespace

TraceFormat kernelListFormat() {
    return {testKernelList, readKernelList, TraceFormat::Content::Instructions};
}

} // namespace warpscope
