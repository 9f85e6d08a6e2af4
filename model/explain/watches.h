#pragma once

// Shows what a kernel computes, with no help from the executor. A watch is a one-byte load from an
// array of its own, at an offset that is the value to be seen. The executor hands it over like any
// other request, with the lanes that were active.

#include "model/ir/ir.h"
#include "model/simulation/simulate.h"

namespace warpscope {

struct Watch {
    enum class Kind {
        Read,      ///< Of a name.
        Condition, ///< Of a branch.
        Line,      ///< Instructions of one line that run together.
    };

    Kind kind = Kind::Read;
    SourceRange range;
    int instructions = 0; ///< Of a line.
};

/// One launch of a run's program as written, with watches added.
class WatchedLaunch {
public:
    /// Adds the watches that `wanted` accepts. Throws InputError if the built-in front end cannot
    /// read the scenario.
    WatchedLaunch(const Run& run, std::size_t launch,
                  const std::function<bool(const Watch&)>& wanted, const Control& control);

    ir::Program takeProgram() { return std::move(program_); }
    /// Null for the kernel's own accesses.
    const Watch* watchOf(const Site& site) const;
    /// What a lane of a watch's request saw. Values past 36 bits wrap.
    std::int64_t valueIn(const Request& request, int lane) const;

private:
    void add(const Watch& watch, ir::Type type, ir::Operand value,
             std::vector<ir::Instruction>& code);
    void instrument(ir::Block& block, const std::function<bool(const Watch&)>& wanted);

    ir::Program program_;
    ir::Kernel kernel_;
    ir::ArrayId array_ = 0;
    std::vector<Watch> watches_;
};

} // namespace warpscope
