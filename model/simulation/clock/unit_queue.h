#pragma once

#include "model/simulation/recording/launch_timeline.h"

#include <algorithm>
#include <cmath>

namespace warpscope {

/// Parts of a cycle. They are whole numbers, so that every machine gives the same time.
using Ticks = std::int64_t;
inline constexpr Ticks kTicksPerCycle = 1024;

inline Ticks ticksOf(double cycles) {
    return std::llround(cycles * kTicksPerCycle);
}

/// A unit that serves one thing after another. The clock works out a request's whole way when it is
/// issued, so arrivals may be a little out of order. It therefore keeps the work that is waiting,
/// and not the time at which it is free, which would leave gaps that nobody could fill.
class UnitQueue {
public:
    /// Returns how long the newcomer waits before its own service starts.
    Cycle join(Cycle arrival, Ticks service) {
        if (arrival > last_) {
            backlog_ = std::max<Ticks>(0, backlog_ - (arrival - last_) * kTicksPerCycle);
            last_ = arrival;
        }
        busy_ += service;
        backlog_ += service;
        return (backlog_ - service) / kTicksPerCycle;
    }

    Ticks idleFrom() const { return last_ * kTicksPerCycle + backlog_; }
    double busyCycles() const { return static_cast<double>(busy_) / kTicksPerCycle; }

private:
    Cycle last_ = 0;
    Ticks backlog_ = 0;
    Ticks busy_ = 0;
};

} // namespace warpscope
