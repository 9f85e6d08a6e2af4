#pragma once

// A quick look at what a program's accesses cost. It runs the start of two blocks of each launch
// and asks no cache, so it takes milliseconds whatever the size of the launch.

#include "model/base/control.h"
#include "model/gpu/settings.h"
#include "model/ir/ir.h"
#include "model/memory/tally.h"

#include <map>

namespace warpscope {

/// Names an access in a way that survives other values, and the other front end.
struct AccessKey {
    std::size_t launch = 0;
    int line = 0;
    std::string array;
    Op op = Op::Load;
    int column = 0;

    auto operator<=>(const AccessKey&) const = default;
};

AccessKey keyOf(std::size_t launch, const Site& site, const std::string& array);

struct CostProbe {
    std::map<AccessKey, Tally> accesses;
    /// A block was left unfinished, so an access that is absent may have come later.
    bool cutShort = false;
};

/// Throws InputError if the GPU would refuse a launch, or the program faults.
CostProbe probeCosts(ir::Program program, const Machine& machine, const Control& control);

} // namespace warpscope
