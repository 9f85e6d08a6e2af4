// One address a line. Each 32 of them are the lanes of one warp's 4-byte global load.

#include "model/trace/number_cell.h"
#include "model/trace/read_trace.h"

namespace warpscope {
namespace {

/// Text above the first address is a title, unless it is an address that lacks its "0x".
bool isListTitle(std::string_view cell) {
    const bool hexadecimal = cell.find_first_not_of("0123456789abcdefABCDEF") == cell.npos &&
                             cell.find_first_of("0123456789") != cell.npos;
    return !resemblesAddress(cell) && !hexadecimal && !cell.starts_with("0x");
}

} // namespace

void readAddressList(LineReader& lines, TraceReading& reading) {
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
        request.mask |= LaneMask{1} << lane;
        if (request.mask == kAllLanes)
            serve();
    }
    if (request.mask != 0)
        serve();
    reading.sink.endLaunch({});
}

} // namespace warpscope
