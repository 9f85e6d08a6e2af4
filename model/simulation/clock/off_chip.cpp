#include "model/simulation/clock/off_chip.h"

#include "model/base/rounding.h"
#include "model/executor/memory_image.h"
#include "model/memory/address_map.h"
#include <utility>

namespace warpscope {
namespace {

/// DRAM's load is the mean over about so many of its latencies.
constexpr int kLatenciesRemembered = 2;
/// Past this load the queue itself holds requests up, so the latency need grow no further.
constexpr double kFullLoad = 0.86;

/// From zero up, with a mean of one and a tail that falls exponentially.
double exponentialOf(std::uint64_t bits) {
    const int halvings = std::min(std::countr_zero(bits), 8);
    return (halvings + static_cast<double>(bits >> 54) / 1024) / 1.5;
}

} // namespace

OffChip::OffChip(const Gpu& gpu, const std::optional<Crowd>& crowd, LaunchTimeline* timeline)
    : gpu_(gpu), crowd_(crowd), timeline_(timeline), placement_(gpu),
      sliceCycles_(placement_.slices() * kSectorsReadPerSliceCycle / l2SectorsPerCycleOf(gpu)),
      dramBytesPerCycle_(1e3 * gpu.dramGbPerSecond / gpu.clockMhz), slices_(placement_.slices()),
      channels_(placement_.channels()) {
    if (timeline != nullptr)
        timeline->channels = placement_.channels();
}

Arrival OffChip::serve(const ServedLog::Line& line, bool onFloats, Cycle now) {
    return serveBehindL2(line, gpu_.l2Bytes > 0 ? waitInL2(line, onFloats, now) : 0, now);
}

Arrival OffChip::serveBehindL2(const ServedLog::Line& line, Cycle inL2, Cycle now) {
    const int extra = line.op == Op::Atomic ? gpu_.atomicExtraCycles : 0;
    Arrival arrival{now + inL2 + gpu_.l2LatencyCycles + extra, Level::L2};
    if (line.readFromDram != 0) {
        const Cycle waits = std::max(inL2, waitInDram(line, false, now));
        const auto least = std::llround(gpu_.dramLatencyCycles * (1 - gpu_.dramLatencySpread));
        const Arrival fetched{now + least + std::max(waits, spreadOf(line.address, now)),
                              Level::Dram};
        fetches_.note(line.address, fetched);
        arrival.keepLater(awaitsData(line.op) ? fetched : Arrival{arrival.at + waits, Level::Dram});
    } else if (awaitsData(line.op)) {
        arrival.keepLater(fetches_.find(line.address));
    }
    Cycle behindWrites = line.writtenToDram != 0 ? waitInDram(line, true, now) : 0;
    if (crowd_ && crowd_->writeBacksPerSector > 0)
        behindWrites =
            waitInCrowd(crowd_->writeBacksPerSector * line.sectors * kSectorBytes, true, now);
    if (sendsData(line.op))
        arrival.at = std::max(arrival.at, now + behindWrites + gpu_.l2LatencyCycles);
    return arrival;
}

double OffChip::sliceTurnsOf(const ServedLog::Line& line) const {
    const int sectors = line.sectors + line.repeats;
    // A mask of bytes, or an atomic's operation, takes a turn of its own.
    if (isAtomic(line.op))
        return sectors + std::min(1.0, 0.4 * line.sectors);
    if (line.op == Op::Store)
        return std::max(2, sectors + (line.partial ? 1 : 0)) *
               (line.address >= kLocalWindow ? gpu_.l2LocalWriteCost : 1);
    // On the H200, lines that are new to a partition come at half the rate.
    const bool isNew = line.readFromDram != 0 && hasPartitions(gpu_);
    return isNew ? sectors : dividedUp(sectors, kSectorsReadPerSliceCycle);
}

Cycle OffChip::waitInL2(const ServedLog::Line& line, bool onFloats, Cycle now) {
    Slice& slice = slices_[placement_.sliceOf(line.address)];
    const int sectors = line.sectors + line.repeats;
    double cycles = sliceTurnsOf(line) * sliceCycles_;
    Cycle waits =
        crowd_ ? crowdInL2_.join(now, ticksOf(cycles * crowd_->inL2 / placement_.slices())) : 0;
    if (isAtomic(line.op)) {
        const bool again = std::exchange(slice.lastAtomic, line.address) == line.address;
        const int inTurn = dividedUp(sectors, std::max<int>(line.sectors, 1)) - (again ? 0 : 1);
        if (onFloats)
            cycles = std::max(cycles, inTurn * gpu_.floatAtomicCycles);
        slice.atomicTicks += ticksOf(cycles);
        if (crowd_)
            waits =
                std::max(waits, crowdAtSlice_.join(now, ticksOf(cycles * crowd_->atBusiestSlice)));
    }
    return std::max(waits, slice.queue.join(now, ticksOf(cycles)));
}

Cycle OffChip::waitInDram(const ServedLog::Line& line, bool writes, Cycle now) {
    // Which line L2 gives up is not followed, so a write-back goes to a row as if at random.
    const DramPlace place = placement_.dramPlaceOf(
        writes && gpu_.l2Bytes > 0
            ? line.address + ir::mixBits(line.address / gpu_.dramRowBytes) * gpu_.dramRowBytes
            : line.address);
    Channel& channel = channels_[place.channel];
    channel.openRows.resize(gpu_.dramBanks, ~std::uint64_t{0});
    const bool opensRow = std::exchange(channel.openRows[place.bank], place.row) != place.row;
    const int bytes = (writes ? line.writtenToDram : line.readFromDram) * kSectorBytes;
    const int cost = std::max(bytes, opensRow ? gpu_.dramRowMissBytes : 0);

    const Ticks service = ticksToMove(cost * placement_.channels(), writes, now);
    const Cycle inChannel = channel.queue.join(now, service);
    Cycle waits = inChannel;
    if (!crowd_)
        (writes ? lateWrites_ : lateReads_) += service / placement_.channels();
    else if (!writes)
        waits = std::max(waits, waitInCrowd(cost * crowd_->dramReads, false, now));
    if (timeline_ != nullptr) {
        const Cycle start = now + gpu_.dramLatencyCycles / 2 + waits;
        timeline_->bursts.push_back(
            {start, start + std::max<Cycle>(1, service / kTicksPerCycle),
             static_cast<std::uint32_t>(timeline_->trips.size()),
             static_cast<std::uint16_t>(place.channel), static_cast<std::uint16_t>(bytes),
             static_cast<std::uint16_t>(writes ? bytes : std::min<int>(line.wantedBytes, bytes)),
             static_cast<std::uint8_t>(place.bank), opensRow, writes});
    }
    return waits;
}

Cycle OffChip::waitInCrowd(double bytes, bool writes, Cycle now) {
    const Ticks service = ticksToMove(bytes, writes, now);
    (writes ? lateWrites_ : lateReads_) += service;
    const Cycle waits = crowdInDram_.join(now, service);
    if (timeline_ != nullptr) {
        // The backlog counts from the latest arrival, which need not be this one.
        const Ticks end = crowdInDram_.idleFrom() + gpu_.dramLatencyCycles / 2 * kTicksPerCycle;
        const LaunchTimeline::CrowdsTurn turn{(end - service) / kTicksPerCycle,
                                              end / kTicksPerCycle, writes};
        std::vector<LaunchTimeline::CrowdsTurn>& turns = timeline_->crowdsTurns;
        if (!turns.empty() && turns.back().writes == writes && turns.back().end >= turn.start)
            turns.back().end = turn.end;
        else if (turn.end > turn.start)
            turns.push_back(turn);
    }
    return waits;
}

/// A channel loses time whenever it turns from reading to writing.
Ticks OffChip::ticksToMove(double bytes, bool writes, Cycle now) {
    forget(now);
    const Ticks own = (writes ? lateWrites_ : lateReads_) + 1;
    const Ticks other = writes ? lateReads_ : lateWrites_;
    const double evenness =
        2 * static_cast<double>(std::min(own, other)) / static_cast<double>(own + other);
    const double efficiency =
        gpu_.dramEfficiency -
        evenness * std::max(0.0, gpu_.dramEfficiency - gpu_.dramMixedEfficiency);
    return ticksOf(bytes / (dramBytesPerCycle_ * efficiency));
}

/// A bank may be busy or being refreshed, and the more often so, the more DRAM is used.
Cycle OffChip::spreadOf(std::uint64_t address, Cycle now) {
    forget(now);
    const double load =
        std::min(kFullLoad, static_cast<double>(lateReads_ + lateWrites_) /
                                ticksOf(kLatenciesRemembered * gpu_.dramLatencyCycles));
    const double mean = gpu_.dramLatencySpread + gpu_.dramLatencyGrowth * load / (1 - load);
    return std::llround(gpu_.dramLatencyCycles * mean *
                        exponentialOf(ir::mixBits(address / gpu_.dramRowBytes)));
}

void OffChip::forget(Cycle now) {
    const Cycle memory = Cycle{kLatenciesRemembered} * gpu_.dramLatencyCycles;
    const Cycle step = std::max<Cycle>(1, memory / 16);
    for (; forgottenAt_ + step <= now && lateReads_ + lateWrites_ > 0; forgottenAt_ += step) {
        lateReads_ = lateReads_ * (memory - step) / memory;
        lateWrites_ = lateWrites_ * (memory - step) / memory;
    }
    forgottenAt_ = std::max(forgottenAt_, now - step + 1);
}

double OffChip::l2BusyCycles() const {
    double sum = 0;
    for (const Slice& slice : slices_)
        sum += slice.queue.busyCycles();
    return std::max(crowdInL2_.busyCycles(), sum / placement_.slices());
}

double OffChip::atomicBusyCycles() const {
    const Ticks busiest = std::ranges::max_element(slices_, {}, &Slice::atomicTicks)->atomicTicks;
    return std::max(crowdAtSlice_.busyCycles(), static_cast<double>(busiest) / kTicksPerCycle);
}

double OffChip::dramBusyCycles() const {
    double sum = 0;
    for (const Channel& channel : channels_)
        sum += channel.queue.busyCycles();
    return std::max(crowdInDram_.busyCycles(), sum / placement_.channels());
}

} // namespace warpscope
