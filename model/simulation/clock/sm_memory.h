#pragma once

// A request's way through its SM: its passes through L1 or the banks, the port to L2 and back, and
// the limit on what is in flight. When the port is full, L1 stops, and so the queues before it
// fill.

#include "model/simulation/clock/constant_lines.h"
#include "model/simulation/clock/off_chip.h"

#include <deque>

namespace warpscope {

class SmMemory {
public:
    /// `busyShare` of the SMs have blocks.
    SmMemory(const Gpu& gpu, OffChip& offChip, std::vector<Arrival>& arrivals, double busyShare)
        : gpu_(gpu), offChip_(offChip), arrivals_(arrivals),
          ticksOut_(ticksOf(1 / gpu.sectorsOutOfSmPerCycle)),
          ticksIn_(ticksOf(1 / gpu.sectorsIntoSmPerCycle)),
          ticksPerOperand_(ticksOf(gpu.operandFillCycles * busyShare)),
          operands_(gpu.schedulersPerSm, ConstantLines(gpu.operandCacheBytes)),
          loadedConstants_(gpu.constantLoadCacheBytes) {}

    /// Fills in the times, the level and the size of a trip whose request is issued now.
    void serve(const ServedLog& log, const ServedLog::Entry& request, Cycle passes, bool onFloats,
               LaunchTimeline::Trip& trip);
    /// A constant that is an operand takes no turn at L1. Returns when it is there.
    Cycle readOperand(const ServedLog& log, const ServedLog::Entry& request, int scheduler,
                      Cycle now);
    /// A shuffle, or an access without lanes. Returns when it is served.
    Cycle exchange(Cycle now) { return takeTurn(now, 1); }

    double l1BusyCycles() const { return static_cast<double>(l1Busy_); }
    double portBusyCycles() const { return std::max(out_.busyCycles(), in_.busyCycles()); }

private:
    struct InFlight {
        Cycle done = 0;
        int sectors = 0;
    };

    /// Its lines, as places in the log, and how long L1 holds them back.
    struct HeldStore {
        std::uint32_t firstLine = 0;
        std::uint32_t endLine = 0;
        Cycle until = 0;
    };

    bool joinsLastStore(const ServedLog& log, const ServedLog::Line& line,
                        const LaunchTimeline::Trip& trip) const;
    Cycle takeTurn(Cycle now, Cycle passes);
    int latencyInSm(Space space) const;
    /// Returns when the line may leave.
    Cycle admit(const ServedLog::Line& line, Cycle ready);

    const Gpu& gpu_;
    OffChip& offChip_;
    std::vector<Arrival>& arrivals_; ///< Of the log's lines, or zero. All SMs share them.
    Ticks ticksOut_;                 ///< For a sector, like the next.
    Ticks ticksIn_;
    Ticks ticksPerOperand_;
    std::vector<ConstantLines> operands_; ///< By scheduler.
    ConstantLines loadedConstants_;
    UnitQueue operandFills_;
    Cycle l1FreeAt_ = 0;
    Cycle l1Busy_ = 0;
    Cycle lastLeft_ = 0;
    UnitQueue out_;
    UnitQueue in_;
    std::array<HeldStore, 64> lastStores_{}; ///< By slot.
    std::deque<InFlight> inFlight_;
    int sectorsInFlight_ = 0;
};

} // namespace warpscope
