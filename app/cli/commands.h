#pragma once

#include "app/cli/command.h"

namespace warpscope {

struct Metric;
struct Sweep;

/// Draws a sweep into the invocation's output file. It needs Qt, and so comes from outside.
using ChartWriter = std::function<void(const Sweep&, const Metric&, const Invocation&)>;

Command runCommand();
Command compareCommand();
Command sweepCommand(const ChartWriter& writeChart);
Command adviseCommand();
Command measureCommand();
Command gpusCommand();

/// Every command that needs no Qt, in the order that --help lists them.
std::vector<Command> modelCommands(const ChartWriter& writeChart = {});

} // namespace warpscope
