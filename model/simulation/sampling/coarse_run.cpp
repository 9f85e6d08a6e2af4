#include "model/simulation/sampling/coarse_run.h"

#include <algorithm>
#include <utility>

namespace warpscope {

CoarseRun::CoarseRun(const RunningLaunch& launch, const LaunchSurvey& survey,
                     const std::vector<std::uint32_t>& boxOfBlock, const BlockLines& lines,
                     double unevenness, std::uint64_t seed)
    : boxes_(survey.boxes()), boxOfBlock_(boxOfBlock), lines_(lines), unevenness_(unevenness),
      seed_(seed), blocksPerSm_(launch.report.occupancy.blocksPerSm), next_(lines.firstBlock),
      sms_(launch.machine.gpu->smCount), clocks_(sms_.size()), blocksBySm_(sms_.size()) {}

void CoarseRun::dealBlocks() {
    for (bool dealt = true; std::exchange(dealt, false);) {
        for (std::size_t sm = 0; sm < sms_.size() && next_ < boxOfBlock_.size(); ++sm) {
            if (sms_[sm].size() == blocksPerSm_)
                continue;
            dealt = true;
            const std::uint64_t block = next_++;
            const BlockBox& box = boxes_[boxOfBlock_[block]];
            if (box.events == 0)
                continue;
            const double chance =
                static_cast<double>(ir::mixBits(block + (seed_ << 40)) >> 40) / (1 << 23) - 1;
            Resident& resident =
                sms_[sm].emplace_back(Resident{block, &box, 1 + unevenness_ * chance});
            for (const std::uint32_t list : lines_.usedBy(block))
                resident.linesLeft.emplace_back(lines_.lists[list]);
            blocksBySm_[sm].push_back({block, clocks_[sm]});
        }
    }
}

bool CoarseRun::tick(double events, LineQueue& lines) {
    dealBlocks();
    bool busy = false;
    for (std::size_t sm = 0; sm < sms_.size(); ++sm) {
        std::vector<Resident>& residents = sms_[sm];
        double warps = 0;
        for (const Resident& resident : residents)
            warps += resident.box->events / resident.box->duration;
        clocks_[sm] += warps > 0 ? events / warps : 0;
        for (Resident& resident : residents) {
            const BlockBox& box = *resident.box;
            const double until =
                std::min(resident.time + resident.pace * events / warps, box.duration);
            eventsDone_ += (until - resident.time) * box.events / box.duration;
            resident.time = until;
            for (std::span<const TimedLine>& left : resident.linesLeft)
                for (; !left.empty() && (left.front().time < until || until == box.duration);
                     left = left.subspan(1))
                    lines.push(left.front().line);
            busy = true;
        }
        std::erase_if(residents, [](const Resident& resident) {
            return resident.time == resident.box->duration;
        });
    }
    return busy;
}

std::uint64_t CoarseRun::oldestBlock() const {
    std::uint64_t oldest = next_;
    for (const std::vector<Resident>& residents : sms_)
        if (!residents.empty())
            oldest = std::min(oldest, residents.front().block);
    return oldest;
}

} // namespace warpscope
