#pragma once

#include "model/memory/line_queue.h"

namespace warpscope {

/// What the caches made of some requests, line by line: all that the clock needs to time them.
class ServedLog {
public:
    /// A line that left its SM. The counts are sectors.
    struct Line {
        std::uint64_t address = 0;
        std::uint8_t sectors = 0;
        std::uint8_t repeats = 0;
        std::uint8_t wantedBytes = 0;
        std::uint8_t readFromDram = 0;
        std::uint8_t writtenToDram = 0;
        Op op = Op::Load;
        bool partial = false; ///< It writes only a part of some sector.
    };

    struct Entry {
        Issuer issuer;
        std::uint32_t barriersPassed = 0;
        std::uint32_t firstLine = 0;
        std::uint32_t endLine = 0;
        std::uint32_t firstLookup = 0;
        std::uint32_t endLookup = 0;
        std::uint32_t passes = 0; ///< Through L1 or the banks.
        std::uint32_t sectors = 0;
        Space space = Space::Global;
        Op op = Op::Load;
        bool conflicts = false;
        std::optional<RequestIndex> index; ///< In the recording.
    };

    /// `shiftBytes` moves the route's lines to the request's. `sent` went on to L2.
    void addRequest(const Request& request, const Issuer& issuer, const Demand& demand,
                    const Route& route, std::uint64_t shiftBytes, std::span<const LineAccess> sent);
    /// Lines reach L2 later, in the same order.
    void addServiceInL2(const Traffic& traffic);

    std::vector<Entry> entries;
    std::vector<Line> lines;
    /// For a load that looked in L1, the places in `lines` of the fills that it may have to wait
    /// for. For a constant, the addresses of its lines, which are half as long as L1's.
    std::vector<std::uint64_t> lookups;

private:
    struct Fill {
        std::uint64_t key = 0;
        std::uint32_t line = 0;
    };

    /// Where the latest fill of this line of an SM's L1 is noted, until another takes its place.
    Fill& fillOf(std::uint64_t key);

    std::vector<Fill> fills_;
    std::size_t linesServed_ = 0;
};

} // namespace warpscope
