#include "views/scenes/stages.h"

#include "views/scenes/naming.h"

#include <algorithm>

namespace warpscope {
namespace {

/// A longer series shows its first few passes one by one, and the rest in one quick stage.
constexpr int kMostSinglePasses = 8;
constexpr int kSinglePassesOfLongSeries = 3;

QString lanesText(LaneMask lanes) {
    const int first = std::countr_zero(lanes);
    const int count = std::popcount(lanes);
    if (count == 1)
        return QString("lane %1 alone").arg(first);
    if (count == kWarpLanes)
        return "all 32 lanes together";
    if (count > 0 && std::countr_one(lanes >> first) == count)
        return QString("lanes %1 to %2 together").arg(first).arg(first + count - 1);
    return QString("%1 lanes together").arg(count);
}

void addServing(const Run& run, const Step& step, std::vector<Stage>& stages) {
    const auto passes = static_cast<int>(step.outcome.passes.size());
    const int singles = passes <= kMostSinglePasses ? passes : kSinglePassesOfLongSeries;
    const QString noun = scenes::passNoun(run, step);
    for (int pass = 0; pass < singles; ++pass) {
        const QString name = QString("%1 %2 of %3").arg(noun).arg(pass + 1).arg(passes);
        stages.push_back({Stage::Kind::Serve, pass, 1, name,
                          (passes == 1 ? "One " + noun : capitalised(name)) + " serves " +
                              lanesText(step.outcome.passes[pass].lanes) + ".",
                          std::max(0.4, 0.9 - 0.2 * pass)});
    }
    if (const int rest = passes - singles; rest > 0) {
        const QString nouns = scenes::nounFor(rest, noun.toStdString());
        stages.push_back({Stage::Kind::Serve, singles, rest,
                          QString("%1 %2 to %3").arg(nouns).arg(singles + 1).arg(passes),
                          QString("%1 more %2 follow, one after another.").arg(rest).arg(nouns),
                          std::min(2.4, 0.9 + 0.05 * rest)});
    }
}

void addDescent(const Step& step, std::vector<Stage>& stages) {
    const Outcome& outcome = step.outcome;
    const Traffic& traffic = outcome.tally.traffic;
    const bool reads = step.request.op == Op::Load;
    if (std::any_of(outcome.lines.begin(), outcome.lines.end(),
                    [](const LineOutcome& line) { return line.l2.asked != 0; })) {
        const char* caption = !reads ? "The request goes on to L2."
                              : outcome.path == Path::BypassL1
                                  ? "The request passes L1 and goes to L2."
                                  : "What missed goes down to L2.";
        stages.push_back({Stage::Kind::ToL2, 0, 0, "to L2", caption, 0.9});
    }
    if (traffic.dramReadSectors + traffic.dramWriteSectors > 0) {
        const char* caption =
            outcome.path == Path::Uncached ? "Without a cache, it all goes to DRAM."
            : traffic.dramReadSectors > 0  ? "What L2 lacks is read from DRAM."
                                           : "Evicted sectors are written to DRAM.";
        stages.push_back({Stage::Kind::ToDram, 0, 0, "to DRAM", caption, 0.9});
    }
}

} // namespace

std::vector<Stage> stagesOf(const Run& run, const Step& step) {
    std::vector<Stage> stages;
    stages.push_back({Stage::Kind::Find, 0, 0, "addresses",
                      step.request.space == Space::Shared ? "Each lane finds the bank of its word."
                                                          : "Each lane finds its word.",
                      0.8});
    addServing(run, step, stages);
    addDescent(step, stages);
    if (step.request.op == Op::Store || step.request.op == Op::Reduce)
        stages.push_back({Stage::Kind::Finish, 0, 0, "written", "The words are written.", 0.8});
    else
        stages.push_back(
            {Stage::Kind::Finish, 0, 0, "data returns", "The data comes back to the lanes.", 1.5});
    return stages;
}

double durationOf(const std::vector<Stage>& stages) {
    double seconds = 0;
    for (const Stage& stage : stages)
        seconds += stage.seconds;
    return seconds;
}

Moment momentAt(const std::vector<Stage>& stages, double seconds) {
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        if (seconds < stages[stage].seconds)
            return {static_cast<int>(stage), std::max(0.0, seconds) / stages[stage].seconds};
        seconds -= stages[stage].seconds;
    }
    return {static_cast<int>(stages.size()) - 1, 1};
}

} // namespace warpscope
