#include "model/simulation/sampling/block_lines.h"

#include "model/memory/sectors.h"

#include <map>
#include <unordered_map>

namespace warpscope {
namespace {

constexpr std::size_t kMostLinesKept = 3'000'000;
constexpr std::size_t kMostLinesRemembered = 1'500'000;
constexpr std::size_t kLinesWorthSharing = 64;
// Rough ratios of host time.
constexpr double kStepsToPlaceLine = 2;
constexpr double kStepsToStartList = 20;

/// What has been worked out for walks that differ only in where they start.
struct KnownWalks {
    std::map<std::uint64_t, std::vector<TimedLine>> byPhase; ///< By the start within a line.
    std::unordered_map<std::uint64_t, std::uint32_t> listsByAddress;
};

using KnownByWalks = std::map<std::vector<Walk>, KnownWalks>;

/// A box between its first block and its last. Thousands may be open, so they share their walks.
struct OpenBox {
    struct Group {
        std::uint64_t address = 0;
        decltype(WalkGroup::strides) strides{};
        KnownByWalks::iterator known;
    };

    std::vector<Group> groups;
    std::uint64_t blocksLeft = 0;
};

class LineLister {
public:
    LineLister(RunningLaunch& launch, LaunchSurvey& survey, const LineSelection& selection,
               double mostSteps)
        : launch_(launch), survey_(survey), l2_(launch.pipeline.caches().shapeOf(CacheLevel::L2)),
          mostSteps_(mostSteps),
          walker_(launch.pipeline.caches(), selection.mergedEvents, mostSteps, kMostLinesKept),
          keepsSet_(l2_.sets) {
        for (std::size_t set = 0; set < keepsSet_.size(); set += selection.setStride)
            keepsSet_[set] = 1;
    }

    std::optional<BlockLines> list(const std::vector<std::uint32_t>& boxOfBlock,
                                   std::uint64_t firstBlock) {
        result_.firstBlock = firstBlock;
        double eventsDone = 0;
        for (std::uint64_t block = firstBlock; block < boxOfBlock.size(); ++block) {
            const BlockBox& box = survey_.boxes()[boxOfBlock[block]];
            if (box.events > 0 && l2_.sets > 0)
                addBlock(block, boxOfBlock[block]);
            result_.firstUses.push_back(result_.uses.size());
            eventsDone += box.events;
            const double done = eventsDone / std::max(survey_.work().events, 1.0);
            // It gives up early if it is far behind. The first blocks make most of the lists.
            const double allowed = firstBlock == 0 ? std::min(1.0, 0.1 + 2 * done) : 1;
            if (walker_.gaveUp() || linesKept_ > kMostLinesKept ||
                spent_ + walker_.spent() > allowed * mostSteps_)
                return std::nullopt;
            launch_.showProgress(done);
        }
        return std::move(result_);
    }

private:
    void addBlock(std::uint64_t block, std::uint32_t number) {
        if (linesRemembered_ > kMostLinesRemembered) {
            open_.clear();
            known_.clear();
            linesRemembered_ = 0;
        }
        const BlockBox& box = survey_.boxes()[number];
        const auto [entry, added] = open_.try_emplace(number);
        OpenBox& open = entry->second;
        if (added)
            open = openBox(box);
        const Dim3 at = survey_.grid().coordinatesOf(block);
        for (const auto& [address, strides, known] : open.groups) {
            use(known->first, known->second,
                address + (at.z - box.corner.z) * strides[0] + (at.y - box.corner.y) * strides[1] +
                    (at.x - box.corner.x) * strides[2]);
        }
        if (--open.blocksLeft == 0)
            open_.erase(entry);
    }

    OpenBox openBox(const BlockBox& box) {
        const double before = survey_.spent();
        OpenBox open{.blocksLeft = box.sides.count()};
        for (WalkGroup& group : walker_.groupsOf(survey_.requestsOf(box))) {
            const auto [known, added] = known_.try_emplace(std::move(group.walks));
            open.groups.push_back({group.address, group.strides, known});
            linesRemembered_ += 1 + (added ? 2 * known->first.size() : 0);
        }
        spent_ += survey_.spent() - before;
        return open;
    }

    void use(const std::vector<Walk>& walks, KnownWalks& known, std::uint64_t address) {
        spent_ += kStepsToStartList;
        if (const auto list = known.listsByAddress.find(address);
            list != known.listsByAddress.end())
            return addUse(list->second);
        const auto [entry, added] = known.byPhase.try_emplace(address % kLineBytes);
        std::vector<TimedLine>& lines = entry->second;
        if (added) {
            lines = walker_.linesOf(walks, address % kLineBytes);
            linesRemembered_ += lines.size();
        }
        std::vector<TimedLine> kept;
        for (const TimedLine& each : lines) {
            const std::uint64_t moved = each.line.address + lineOf(address);
            if (keepsSet_[l2_.setOf(moved)] != 0)
                kept.emplace_back(each).line.address = moved;
        }
        spent_ += kStepsToPlaceLine * static_cast<double>(lines.size());
        const auto number = static_cast<std::uint32_t>(result_.lists.size());
        if (lines.size() >= kLinesWorthSharing)
            known.listsByAddress[address] = number;
        else if (kept.empty())
            return;
        linesKept_ += kept.size() + 1;
        result_.lists.push_back(std::move(kept));
        addUse(number);
    }

    void addUse(std::uint32_t list) {
        if (result_.lists[list].empty())
            return;
        result_.uses.push_back(list);
        result_.lines += static_cast<double>(result_.lists[list].size());
    }

    RunningLaunch& launch_;
    LaunchSurvey& survey_;
    CacheShape l2_;
    double mostSteps_;
    LineWalker walker_;
    std::vector<std::uint8_t> keepsSet_;
    KnownByWalks known_;
    std::map<std::uint32_t, OpenBox> open_;
    BlockLines result_;
    double spent_ = 0;
    std::size_t linesKept_ = 0;
    std::size_t linesRemembered_ = 0;
};

} // namespace

std::optional<BlockLines> listBlockLines(RunningLaunch& launch, LaunchSurvey& survey,
                                         const std::vector<std::uint32_t>& boxOfBlock,
                                         const LineSelection& selection, double mostSteps) {
    return LineLister(launch, survey, selection, mostSteps).list(boxOfBlock, selection.firstBlock);
}

} // namespace warpscope
