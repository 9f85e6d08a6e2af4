// One address a line. Each 32 of them are the lanes of one warp's 4-byte global load.

#include "model/base/csv.h"
#include "model/trace/number_cell.h"
#include "model/trace/trace_reading.h"

namespace warpscope {
namespace {

/// A line without the quotes, spaces and trailing separators that a spreadsheet may add.
std::string_view soleCellOf(std::string_view line) {
    line = trimmedCell(line.substr(0, line.find_last_not_of(",; \t") + 1));
    if (line.size() >= 2 && line.starts_with('"') && line.ends_with('"'))
        line = trimmedCell(line.substr(1, line.size() - 2));
    return line;
}

/// Whether it was meant as an address, even if it is damaged.
bool resemblesAddress(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+') || cell.starts_with('\''))
        cell.remove_prefix(1);
    return cell.find_first_of("0123456789") == 0 &&
           cell.find_first_not_of("0123456789abcdefABCDEFxX.,+' \u00A0\u202F") ==
               std::string_view::npos;
}

/// A list has no mark of its own, so its lines must mostly be addresses.
class AddressListTest {
public:
    FormatMatch operator()(const UnknownLine& line) {
        // A program traced by mem_trace may print a column of numbers first, but not this much.
        constexpr std::uint64_t kConvincingBytes = std::uint64_t{2} << 20;
        if (line.nearStart && !line.text.starts_with('#')) {
            const std::string_view cell = soleCellOf(line.text);
            if (resemblesAddress(cell))
                ++addresses_;
            else if (!cell.empty())
                ++otherLines_;
            sawSubscript_ = sawSubscript_ || line.text.find('[') != std::string_view::npos;
        }
        const bool couldBeCode = line.afterBrace || (sawSubscript_ && addresses_ < 4 * otherLines_);
        if (addresses_ == 0 || addresses_ < otherLines_ || couldBeCode)
            return FormatMatch::No;
        return line.bytesRead > kConvincingBytes ? FormatMatch::Certain : FormatMatch::SoFar;
    }

private:
    int addresses_ = 0;
    int otherLines_ = 0;
    bool sawSubscript_ = false;
};

/// Text above the first address is a title, unless it is an address that lacks its "0x".
bool isListTitle(std::string_view cell) {
    const bool hexadecimal = cell.find_first_not_of("0123456789abcdefABCDEF") == cell.npos &&
                             cell.find_first_of("0123456789") != cell.npos;
    return !resemblesAddress(cell) && !hexadecimal && !cell.starts_with("0x");
}

void readAddresses(LineReader& lines, TraceReading& reading) {
    reading.sink.beginLaunch({});
    TracedRequest traced;
    Request& request = traced.request;
    const std::uint32_t site = reading.sink.addInstruction({{.text = "address list"}});
    const auto serve = [&] {
        request.site = site;
        request.cacheOp = CacheOp::Default;
        reading.sink.serve(traced);
        request.mask = 0;
    };

    std::size_t previousDigits = 0;
    while (lines.next()) {
        const std::string_view cell = soleCellOf(lines.line());
        if (cell.empty() || cell.starts_with('#') || cell.starts_with("//") ||
            (previousDigits == 0 && isListTitle(cell)))
            continue;
        if (lines.unterminated() && (lines.cutOff() || lostDigits(cell, previousDigits))) {
            reading.remarkCutOff(lines);
            break;
        }
        previousDigits = cell.size();
        const int lane = std::popcount(request.mask);
        request.addresses[lane] = wholeNumberIn(cell, "the address", lines, true);
        if (request.addresses[lane] % request.bytes != 0)
            reading.remarkMisaligned(lines, cell);
        request.mask |= LaneMask{1} << lane;
        if (request.mask == kAllLanes)
            serve();
    }
    if (request.mask != 0)
        serve();
    reading.sink.endLaunch({});
}

void readAddressList(const InputFile& file, TraceReading& reading) {
    reading.readLines(file, [&](LineReader& lines) { readAddresses(lines, reading); });
}

} // namespace

TraceFormat addressListFormat() {
    return {AddressListTest(), readAddressList, TraceFormat::Content::Instructions};
}

} // namespace warpscope
