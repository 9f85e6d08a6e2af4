#pragma once

// Where a condition is not known, each way is followed in turn from the same state. The ways meet
// again at a junction: the end of the branch, of a loop's body, of the loop or of the function.
// There the likeliest way's values are kept, and those in which the ways differ are in doubt.

#include "model/launch/host/state/memory.h"

#include <functional>

namespace warpscope::source::host {

/// A variable that is not known, with a value for it.
using HostGuess = std::pair<const Token*, std::int64_t>;

/// How the present point of the program was reached.
struct Standing {
    /// What a way adds to `detours` if known values say that it is not taken.
    static constexpr int kRuledOut = 1000;

    /// Where `detours` starts in a function that a whole program never calls.
    static constexpr int kUncalled = 500;

    int detours = 0;               ///< The less likely ways that were taken.
    Doubt reach;                   ///< Why the program may not get here.
    std::optional<HostGuess> lead; ///< A value that would make it get here.

    bool isRuledOut() const { return detours >= kRuledOut; }
};

struct Junction {
    struct Arrival {
        Memory::Changes changes;
        Standing standing;
    };

    Memory::Mark start;
    Standing standing;
    std::vector<Arrival> arrivals;
};

class Paths {
public:
    enum class Flow { Running, Break, Continue, Return, Goto, Ended };

    /// A jump that has no junction ends the program.
    struct Targets {
        Junction* breakTo = nullptr;
        Junction* continueTo = nullptr;
        Junction* returnTo = nullptr;
    };

    struct Way {
        std::function<void()> follow;
        std::optional<HostGuess> lead;
    };

    /// With `contrary`, the caller puts the less likely way first.
    Paths(Memory& memory, bool contrary) : memory(memory), contrary(contrary) {}

    Junction open() const { return {memory.mark(), standing}; }
    /// Follows each way, the likeliest first. `byValues` says that known values choose that one.
    void fork(std::span<const Way> ways, const Doubt& reason, bool byValues);
    /// Follows a way that is not taken, for its launches alone.
    void glance(const std::function<void()>& follow);
    /// Takes a jump to its junction, to go on with another way. False if it has none.
    bool leave();
    /// Goes on at a junction, from `jump` or from the end of what lies before it.
    void close(Junction& junction, Flow jump);

    Flow flow = Flow::Running;
    Standing standing;
    Targets targets;
    int forks = 0;               ///< Those that are open.
    std::size_t launches = 0;    ///< Counted by whoever follows the code.
    bool needsArguments = false; ///< Without arguments, the program would have ended by now.

private:
    void arrive(Junction& junction);
    const Standing& merge(Junction& junction);

    Memory& memory;
    bool contrary;
};

} // namespace warpscope::source::host
