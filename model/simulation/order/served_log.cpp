#include "model/simulation/order/served_log.h"

#include "model/memory/sectors.h"

#include <algorithm>

namespace warpscope {

ServedLog::Fill& ServedLog::fillOf(std::uint64_t key) {
    constexpr int kBits = 12;
    fills_.resize(std::size_t{1} << kBits);
    return fills_[key * 0x9E3779B97F4A7C15 >> (64 - kBits)];
}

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

    const auto keyOf = [&](std::uint64_t address) {
        return address + (issuer.sm + std::uint64_t{1}) * 0x0101'0101'0000'0001;
    };
    entry.firstLookup = static_cast<std::uint32_t>(lookups.size());
    for (const LineAccess& line : route.lines) {
        if (line.op != Op::Load || passesBy(line.handling) || request.space == Space::Local)
            continue;
        const std::uint64_t address = line.address + shiftBytes;
        if (request.space == Space::Constant)
            lookups.push_back(address + ((line.sectors & 3) == 0 ? kLineBytes / 2 : 0));
        else if (const Fill& fill = fillOf(keyOf(address)); fill.key == keyOf(address))
            lookups.push_back(fill.line);
    }
    entry.endLookup = static_cast<std::uint32_t>(lookups.size());

    entry.firstLine = static_cast<std::uint32_t>(lines.size());
    for (const LineAccess& line : sent) {
        int wantedBytes = 0;
        for (const std::uint32_t bytes : line.bytes)
            wantedBytes += std::popcount(bytes);
        if (awaitsData(line.op))
            fillOf(keyOf(line.address)) = {keyOf(line.address),
                                           static_cast<std::uint32_t>(lines.size())};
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
