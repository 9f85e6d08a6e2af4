#pragma once

// When L2 and DRAM answer. The caches have already said what each line finds there.

#include "model/memory/placement.h"
#include "model/simulation/clock/unit_queue.h"
#include "model/simulation/order/served_log.h"

namespace warpscope {

/// Where one SM is clocked for all: how many like its own each unit must serve meanwhile.
struct Crowd {
    double inL2 = 1;
    double atBusiestSlice = 1; ///< Of atomics.
    double dramReads = 1;
    /// L2 writes back what anyone wrote long before, so this is spread over all sectors that reach
    /// it.
    double writeBacksPerSector = 0;
};

/// When a line's data arrives, and from how far.
struct Arrival {
    Cycle at = 0;
    Level level = Level::Sm;

    void keepLater(const Arrival& other) {
        if (other.at > at)
            *this = other;
    }
};

/// The lines that were asked for lately. A newcomer replaces another in its place.
class LinesOnTheirWay {
public:
    LinesOnTheirWay() : entries_(std::size_t{1} << kBits) {}

    Arrival find(std::uint64_t key) const {
        const Entry& entry = entries_[placeOf(key)];
        return entry.key == key ? entry.arrival : Arrival{};
    }
    void note(std::uint64_t key, const Arrival& arrival) {
        entries_[placeOf(key)] = {key, arrival};
    }

private:
    static constexpr int kBits = 12;

    struct Entry {
        std::uint64_t key = 0;
        Arrival arrival;
    };

    static std::size_t placeOf(std::uint64_t key) {
        return key * 0x9E3779B97F4A7C15 >> (64 - kBits);
    }

    std::vector<Entry> entries_;
};

class OffChip {
public:
    OffChip(const Gpu& gpu, const std::optional<Crowd>& crowd, LaunchTimeline* timeline);

    /// For a line that leaves its SM now. A write is answered once it has been taken.
    Arrival serve(const ServedLog::Line& line, bool onFloats, Cycle now);
    /// The rest of that, for a line that waits so long in L2.
    Arrival serveBehindL2(const ServedLog::Line& line, Cycle inL2, Cycle now);

    double l2BusyCycles() const;
    double atomicBusyCycles() const;
    double dramBusyCycles() const;

private:
    struct Slice {
        UnitQueue queue;
        Ticks atomicTicks = 0;
        std::uint64_t lastAtomic = 0;
    };

    struct Channel {
        UnitQueue queue;
        std::vector<std::uint64_t> openRows;
    };

    double sliceTurnsOf(const ServedLog::Line& line) const;
    Cycle waitInL2(const ServedLog::Line& line, bool onFloats, Cycle now);
    Cycle waitInDram(const ServedLog::Line& line, bool writes, Cycle now);
    Cycle waitInCrowd(double bytes, bool writes, Cycle now);
    Ticks ticksToMove(double bytes, bool writes, Cycle now);
    Cycle spreadOf(std::uint64_t address, Cycle now);
    void forget(Cycle now);

    const Gpu& gpu_;
    std::optional<Crowd> crowd_;
    LaunchTimeline* timeline_;
    Placement placement_;
    double sliceCycles_;       ///< For one write of a sector.
    double dramBytesPerCycle_; ///< At its peak.
    std::vector<Slice> slices_;
    std::vector<Channel> channels_;
    UnitQueue crowdInL2_;
    UnitQueue crowdAtSlice_;
    UnitQueue crowdInDram_;
    LinesOnTheirWay fetches_;
    // How long DRAM has lately been reading and writing, fading with time.
    Ticks lateReads_ = 0;
    Ticks lateWrites_ = 0;
    Cycle forgottenAt_ = 0;
};

} // namespace warpscope
