#include "model/trace/recognition.h"

#include "model/base/ascii.h"

#include <algorithm>
#include <charconv>

namespace warpscope {
namespace {

/// How far a header may lie below a title, or a profiler's below the program's own output.
constexpr std::uint64_t kHeaderSearchLines = 20'000;
/// The traced program may print this much before mem_trace's first line.
constexpr std::uint64_t kRecordSearchBytes = std::uint64_t{32} << 20;
/// What it prints may be a column of numbers, but this much of one is a list of addresses.
constexpr std::uint64_t kConvincingListBytes = std::uint64_t{2} << 20;

bool mentions(std::string_view line, std::string_view part) {
    return line.find(part) != std::string_view::npos;
}

bool followedByDigit(std::string_view line, std::string_view part) {
    const std::size_t at = line.find(part);
    return at != std::string_view::npos &&
           line.substr(at + part.size()).find_first_of("0123456789") == 0;
}

class Recogniser {
public:
    explicit Recogniser(LineReader& lines) : lines_(lines), csv_(lines) {}

    std::optional<TraceFormat> recognise() {
        while (lines_.next()) {
            const std::string_view line = trimmedCell(lines_.line());
            if (line.starts_with("//@") || line.starts_with("#include") ||
                line.starts_with("__global__") || line.starts_with(".version "))
                return std::nullopt;
            if (line.starts_with("//") || line.starts_with("/*") || line.starts_with("* "))
                continue;
            if (isMemTraceLine(line))
                return TraceFormat::MemTrace;
            if (lines_.bytesRead() > kConvincingListBytes && listsAddresses())
                break;
            if (lines_.lineNumber() > kHeaderSearchLines)
                continue;
            if (const auto format = formatThatStartsWith(line))
                return format;
            if (!line.starts_with('#'))
                tally(line);
        }
        return listsAddresses() ? std::optional(TraceFormat::AddressList) : std::nullopt;
    }

private:
    std::optional<TraceFormat> formatThatStartsWith(std::string_view line) {
        if (isAccelSimLine(line))
            return TraceFormat::AccelSim;
        if (line.starts_with("MemcpyHtoD,") || namesKernelTrace(line))
            return TraceFormat::KernelList;
        if (!sawBrace_ && csv_.atHeader(isNativeHeader))
            return TraceFormat::NativeCsv;
        if (csv_.atHeader(isProfilerHeader))
            return TraceFormat::ProfilerCsv;
        return std::nullopt;
    }

    void tally(std::string_view line) {
        const std::string_view cell = soleCellOf(line);
        if (resemblesAddress(cell))
            ++addresses_;
        else if (!cell.empty())
            ++otherLines_;
        sawBrace_ = sawBrace_ || mentions(line, "{");
        sawSubscript_ = sawSubscript_ || mentions(line, "[");
    }

    bool listsAddresses() const {
        const bool couldBeCode = sawBrace_ || (sawSubscript_ && addresses_ < 4 * otherLines_);
        return addresses_ > 0 && addresses_ >= otherLines_ && !couldBeCode;
    }

    LineReader& lines_;
    CsvReader csv_;
    int addresses_ = 0;
    int otherLines_ = 0;
    bool sawBrace_ = false;
    bool sawSubscript_ = false;
};

} // namespace

std::optional<TraceFormat> recogniseTrace(const InputFile& file, const Control& control) {
    LineReader lines(file, {control.stop, {}}, kRecordSearchBytes);
    try {
        return Recogniser(lines).recognise();
    } catch (const InputError& error) {
        // Code has limits of its own, which its reader will name.
        if (error.kind == InputError::Kind::Limit)
            return std::nullopt;
        throw;
    }
}

/// mem_trace's own source has the same words, but no numbers after them.
bool isMemTraceLine(std::string_view line) {
    return (followedByDigit(line, "CTA ") && followedByDigit(line, " - warp ")) ||
           (followedByDigit(line, " - grid size ") && followedByDigit(line, " - block size "));
}

bool isAccelSimLine(std::string_view line) {
    return line.starts_with("-kernel name =") || line.starts_with("-grid dim =") ||
           line.starts_with("#BEGIN_TB");
}

std::optional<std::uint64_t> laneOfColumn(std::string_view key) {
    constexpr std::string_view kPrefix = "lane";
    if (!key.starts_with(kPrefix))
        return std::nullopt;
    std::uint64_t lane = 0;
    const char* end = key.data() + key.size();
    const auto result = std::from_chars(key.data() + kPrefix.size(), end, lane);
    return result.ec == std::errc() && result.ptr == end ? std::optional(lane) : std::nullopt;
}

bool isNativeHeader(const CsvCells& cells) {
    constexpr int kLanesBeyondDoubt = 16;
    int lanes = 0;
    bool couldBeCode = false;
    for (const std::string_view cell : cells) {
        lanes += laneOfColumn(spellingKey(cell)) ? 1 : 0;
        couldBeCode = couldBeCode || cell.find_first_of("([=;") != std::string_view::npos ||
                      cell.starts_with("int ") || cell.starts_with("unsigned ");
    }
    return lanes >= kLanesBeyondDoubt || (!couldBeCode && findColumn(cells, "lane0") != kNoColumn);
}

bool isProfilerHeader(const CsvCells& cells) {
    const auto has = [&](std::string_view key) { return findColumn(cells, key) != kNoColumn; };
    const bool couldBeCode = std::ranges::any_of(
        cells, [](std::string_view cell) { return cell.ends_with(';') || cell.ends_with('{'); });
    return !couldBeCode && ((has("id") && has("kernelname")) || (has("device") && has("kernel")));
}

bool namesKernelTrace(std::string_view line) {
    return line.starts_with("kernel") && mentions(line, ".trace") &&
           line.find_first_of(" ([;=") == std::string_view::npos;
}

std::string_view soleCellOf(std::string_view line) {
    line = trimmedCell(line.substr(0, line.find_last_not_of(",; \t") + 1));
    if (line.size() >= 2 && line.starts_with('"') && line.ends_with('"'))
        line = trimmedCell(line.substr(1, line.size() - 2));
    return line;
}

bool resemblesAddress(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+') || cell.starts_with('\''))
        cell.remove_prefix(1);
    return cell.find_first_of("0123456789") == 0 &&
           cell.find_first_not_of("0123456789abcdefABCDEFxX.,+' \u00A0\u202F") ==
               std::string_view::npos;
}

} // namespace warpscope
