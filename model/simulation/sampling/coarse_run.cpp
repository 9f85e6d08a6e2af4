#include "model/simulation/sampling/coarse_run.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace warpscope {
namespace {

constexpr double kEventsPerRound = Scheduler::kEventsPerTurn;
/// So few events are left only by rounding, which must not part warps that end together.
constexpr double kNoEvents = 1e-3;

} // namespace

CoarseRun::CoarseRun(const RunningLaunch& launch, const LaunchSurvey& survey,
                     const std::vector<std::uint32_t>& boxOfBlock, const BlockLines& lines,
                     PaceJitter jitter)
    : boxes_(survey.boxes()), boxOfBlock_(boxOfBlock), lines_(lines), jitter_(std::move(jitter)),
      blocksPerSm_(launch.report.occupancy.blocksPerSm),
      crowdedWarps_(launch.machine.gpu->order.crowdedWarps), next_(lines.firstBlock),
      sms_(launch.machine.gpu->smCount), blocksBySm_(sms_.size()) {
    std::vector<std::size_t> all(sms_.size());
    std::iota(all.begin(), all.end(), 0);
    fill(all);
}

void CoarseRun::startBlock(std::size_t sm) {
    const std::uint64_t block = next_++;
    const BlockBox& box = boxes_[boxOfBlock_[block]];
    Resident& resident = sms_[sm].residents.emplace_back(Resident{block});
    resident.running.reserve(box.warpGroups.size());
    for (const WarpGroup& group : box.warpGroups)
        resident.running.push_back({group});
    if (box.events == 0)
        return;
    if (jitter_.share)
        resident.pace += jitter_.share(box) * (2 * chanceOf(block + (jitter_.seed << 40)) - 1);
    for (const std::uint32_t list : lines_.usedBy(block))
        resident.linesLeft.emplace_back(lines_.lists[list]);
    blocksBySm_[sm].push_back({block, sms_[sm].laps});
}

/// Deals a block to each in turn, as the scheduler does, and notes when to look at each again.
void CoarseRun::fill(const std::vector<std::size_t>& sms) {
    for (bool dealt = true; std::exchange(dealt, false);) {
        for (const std::size_t sm : sms) {
            if (sms_[sm].residents.size() < blocksPerSm_ && next_ < boxOfBlock_.size()) {
                startBlock(sm);
                dealt = true;
            }
        }
    }
    for (const std::size_t number : sms) {
        Sm& sm = sms_[number];
        if (sm.residents.empty())
            continue;
        lookAhead(sm);
        const double events = sm.outlook.laps * sm.outlook.eventsPerLap - kNoEvents / 2;
        changes_.emplace(sm.reached +
                             kEventsPerRound * std::max(1.0, std::ceil(events / kEventsPerRound)),
                         number);
    }
}

void CoarseRun::lookAhead(Sm& sm) const {
    double warps = 0;
    for (const Resident& resident : sm.residents)
        for (const RunningWarps& each : resident.running)
            warps += each.group.warps;
    Outlook& outlook = sm.outlook = {warps > crowdedWarps_, 0, std::numeric_limits<double>::max()};
    for (const Resident& resident : sm.residents) {
        for (const auto& [group, done] : resident.running) {
            const double burst = outlook.burstOf(group);
            outlook.eventsPerLap += group.warps * burst;
            outlook.laps = std::min(outlook.laps, (group.events - done) / (burst * resident.pace));
        }
    }
}

bool CoarseRun::advance(Resident& resident, const Outlook& outlook, double laps, LineQueue& lines) {
    double warps = 0;
    double events = 0;
    for (auto& [group, done] : resident.running) {
        const double more = laps * outlook.burstOf(group) * resident.pace;
        eventsDone_ += group.warps * more;
        done += more;
        warps += group.warps;
        events += group.warps * done;
    }
    const bool someEnded = std::erase_if(resident.running, [](const RunningWarps& each) {
                               return each.group.events - each.done < kNoEvents;
                           }) > 0;
    // A block's lines are listed together, so they come when its warps get there on average.
    const double time =
        resident.running.empty() ? std::numeric_limits<double>::max() : events / warps;
    for (std::span<const TimedLine>& left : resident.linesLeft)
        for (; !left.empty() && left.front().time < time; left = left.subspan(1))
            lines.push(left.front().line);
    return someEnded;
}

void CoarseRun::advance(Sm& sm, double until, LineQueue& lines) {
    double events = until - std::exchange(sm.reached, until);
    while (!sm.residents.empty()) {
        const double laps = std::clamp(events / sm.outlook.eventsPerLap, 0.0, sm.outlook.laps);
        events -= laps * sm.outlook.eventsPerLap;
        sm.laps += laps;
        bool someEnded = false;
        for (Resident& resident : sm.residents)
            someEnded |= advance(resident, sm.outlook, laps, lines);
        if (!someEnded) {
            sm.outlook.laps = std::max(0.0, sm.outlook.laps - laps);
            return;
        }
        std::erase_if(sm.residents, [](const Resident& each) { return each.running.empty(); });
        lookAhead(sm);
    }
}

bool CoarseRun::tick(double events, LineQueue& lines) {
    now_ += events;
    std::vector<std::size_t> due;
    while (!changes_.empty() && changes_.top().first <= now_) {
        const double roundEnd = changes_.top().first;
        due.clear();
        for (; !changes_.empty() && changes_.top().first == roundEnd; changes_.pop()) {
            due.push_back(changes_.top().second);
            advance(sms_[due.back()], roundEnd, lines);
        }
        fill(due);
    }
    for (Sm& sm : sms_)
        advance(sm, now_, lines);
    return !changes_.empty();
}

std::uint64_t CoarseRun::oldestBlock() const {
    std::uint64_t oldest = next_;
    for (const Sm& sm : sms_)
        if (!sm.residents.empty())
            oldest = std::min(oldest, sm.residents.front().block);
    return oldest;
}

} // namespace warpscope
