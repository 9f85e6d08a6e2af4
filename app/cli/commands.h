#pragma once

#include "app/cli/command.h"

namespace warpscope {

struct Metric;
struct Sweep;

/// Draws a sweep into the invocation's output file. Only warpscope-qt, which can paint, has one.
using ChartWriter = std::function<void(const Sweep&, const Metric&, const Invocation&)>;

Command runCommand();
Command compareCommand();
Command sweepCommand(const ChartWriter& writeChart);
Command adviseCommand();
Command checkCommand();
Command measureCommand();
Command gpusCommand();
Command toolkitCommand();

/// Every command that paints nothing, in the order that --help lists them.
std::vector<Command> modelCommands(const ChartWriter& writeChart = {});

} // namespace warpscope
