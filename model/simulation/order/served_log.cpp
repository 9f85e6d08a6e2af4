#include "model/simulation/order/served_log.h"

#include "model/memory/sectors.h"

#include <algorithm>

namespace warpscope {

void ServedLog::addRequest(const Request& request, const Issuer& issuer, const Demand& demand,
                           const Route& route, std::uint64_t shiftBytes,
                           std::span<const LineAccess> sent) {
    Entry& entry = entries.emplace_back(Entry{issuer});
    entry.space = request.space;
    entry.op = request.op;
    entry.sectors = static_cast<std::uint32_t>(demand.sectors);
    entry.conflicts = usesBanks(request.space) && demand.transactions > demand.idealTransactions;
    entry.passes = static_cast<std::uint32_t>(demand.l1Cycles);
    // L1 returns a word to each lane in a pass, even if all lanes want the same words.
    if (request.op == Op::Load && (request.space == Space::Global || request.space == Space::Local))
        entry.passes = std::max<std::uint32_t>(entry.passes, demand.requestedBytes / kLineBytes);

    entry.firstLookup = static_cast<std::uint32_t>(lookups.size());
    for (const LineAccess& line : route.lines) {
        const bool inUpperHalf = request.space == Space::Constant && (line.sectors & 3) == 0;
        if (line.op == Op::Load && !passesBy(line.handling) && request.space != Space::Local)
            lookups.push_back(line.address + shiftBytes + (inUpperHalf ? kLineBytes / 2 : 0));
    }
    entry.endLookup = static_cast<std::uint32_t>(lookups.size());

    entry.firstLine = static_cast<std::uint32_t>(lines.size());
    for (const LineAccess& line : sent) {
        int wantedBytes = 0;
        for (const std::uint32_t bytes : line.bytes)
            wantedBytes += std::popcount(bytes);
        lines.push_back(
            {.address = line.address,
             .sectors = static_cast<std::uint8_t>(countSectors(line.sectors)),
             .repeats = line.repeats,
             .wantedBytes = static_cast<std::uint8_t>(wantedBytes),
             .op = line.op,
             .partial = line.op == Op::Store && fullSectors(line.bytes) != line.sectors});
    }
    entry.endLine = static_cast<std::uint32_t>(lines.size());
}

void ServedLog::addServiceInL2(const Traffic& traffic) {
    Line& line = lines[linesServed_++];
    line.readFromDram = static_cast<std::uint8_t>(traffic.dramReadSectors);
    line.writtenToDram = static_cast<std::uint8_t>(traffic.dramWriteSectors);
}

} // namespace warpscope
