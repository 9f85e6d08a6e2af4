#include "model/simulation/sampling/block_lines.h"

#include "model/memory/sectors.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace warpscope {
namespace {

/// Touches of a line are merged within so many events of a warp.
constexpr double kMergedEvents = 32;
constexpr std::size_t kMostLinesKept = 3'000'000;
constexpr std::size_t kLinesWorthSharing = 64;
// Rough ratios of host time.
constexpr double kStepsToMakeTouch = 40;
constexpr double kStepsToPlaceLine = 2;
constexpr double kStepsToStartList = 20;

using BlockStrides = std::array<std::uint64_t, kBlockAxes>;

/// Neighbouring bytes that lanes of one request touch.
struct ByteRun {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    std::uint32_t request = 0;
};

struct Touch {
    std::uint64_t line = 0;
    double time = 0;
    std::uint32_t request = 0;
    LineBytes bytes{};
};

/// The requests of a box whose addresses move alike from block to block.
struct Family {
    BlockStrides strides{};
    std::vector<ByteRun> runs;
    std::map<std::uint64_t, std::vector<TimedLine>> byPhase; ///< By the shift within a line.
    std::map<std::uint64_t, std::uint32_t> listsByShift;
};

struct OpenBox {
    std::vector<RepeatedRequest> requests;
    std::vector<Family> families;
    std::uint64_t lastBlock = 0;
    std::size_t linesHeld = 0;
};

/// A load takes whole sectors, so a gap too short to hold one is no gap.
std::uint64_t longestGapFor(Op op) {
    return op == Op::Store ? 0 : kSectorBytes - 1;
}

std::vector<ByteRun> runsOf(const Request& request, std::uint32_t number) {
    std::vector<std::uint64_t> addresses;
    forEachLane(request.mask, [&](int lane) { addresses.push_back(request.addresses[lane]); });
    std::ranges::sort(addresses);
    std::vector<ByteRun> runs;
    for (const std::uint64_t address : addresses) {
        if (runs.empty() ||
            address > runs.back().address + runs.back().bytes + longestGapFor(request.op))
            runs.push_back({address, 0, number});
        runs.back().bytes = address + request.bytes - runs.back().address;
    }
    return runs;
}

LineBytes bytesBetween(std::uint64_t first, std::uint64_t end) {
    LineBytes bytes{};
    for (std::uint64_t sector = 0; sector < bytes.size(); ++sector) {
        const auto below = [start = sector * kSectorBytes](std::uint64_t offset) {
            return (std::uint64_t{1} << (std::clamp(offset, start, start + kSectorBytes) - start)) -
                   1;
        };
        bytes[sector] = static_cast<std::uint32_t>(below(end) & ~below(first));
    }
    return bytes;
}

SectorMask sectorsIn(const LineBytes& bytes) {
    unsigned sectors = 0;
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        sectors |= bytes[sector] != 0 ? 1U << sector : 0;
    return static_cast<SectorMask>(sectors);
}

class LineLister {
public:
    LineLister(RunningLaunch& launch, LaunchSurvey& survey, std::uint32_t setStride,
               double mostSteps)
        : launch_(launch), survey_(survey), caches_(launch.pipeline.caches()),
          l2_(caches_.shapeOf(CacheLevel::L2)), mostSteps_(mostSteps), keepsSet_(l2_.sets) {
        for (std::size_t set = 0; set < keepsSet_.size(); set += setStride)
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
            if (overdrawn() || (firstBlock == 0 && spent_ > mostSteps_ * (0.1 + 2 * done)))
                return std::nullopt;
            launch_.showProgress(done);
        }
        return std::move(result_);
    }

private:
    bool overdrawn() const { return spent_ > mostSteps_ || linesHeld_ > kMostLinesKept; }

    void addBlock(std::uint64_t block, std::uint32_t number) {
        const BlockBox& box = survey_.boxes()[number];
        const auto [entry, added] = open_.try_emplace(number);
        OpenBox& open = entry->second;
        if (added)
            openBox(box, open);
        const Dim3 at = launch_.context.launch.grid.coordinatesOf(block);
        for (Family& family : open.families)
            use(open, family,
                (at.z - box.corner.z) * family.strides[0] +
                    (at.y - box.corner.y) * family.strides[1] +
                    (at.x - box.corner.x) * family.strides[2]);
        if (block == open.lastBlock) {
            linesHeld_ -= open.linesHeld;
            open_.erase(entry);
        }
    }

    void openBox(const BlockBox& box, OpenBox& open) {
        const Dim3& grid = launch_.context.launch.grid;
        open.lastBlock =
            box.corner.x + box.sides.x - 1 +
            grid.x * (box.corner.y + box.sides.y - 1 + grid.y * (box.corner.z + box.sides.z - 1));
        const double before = survey_.spent();
        open.requests = survey_.requestsOf(box);
        spent_ += survey_.spent() - before;
        std::erase_if(open.requests, [](const RepeatedRequest& request) {
            return request.first.space != Space::Global;
        });
        // Warps of a block often make the very same request.
        std::set<std::tuple<std::uint64_t, std::uint64_t, std::uint32_t, std::uint64_t, Strides,
                            decltype(RepeatedRequest::counts)>>
            seen;
        for (std::uint32_t number = 0; number < open.requests.size(); ++number) {
            RepeatedRequest& request = open.requests[number];
            for (int axis = 0; axis < kMaxAxes; ++axis)
                request.strides[axis] = request.counts[axis] > 1 ? request.strides[axis] : 0;
            const BlockStrides strides{request.strides[0], request.strides[1], request.strides[2]};
            auto family = std::ranges::find(open.families, strides, &Family::strides);
            if (family == open.families.end())
                family = open.families.insert(family, {strides});
            for (const ByteRun& run : runsOf(request.first, number)) {
                spent_ += kStepsToMakeTouch;
                if (seen.emplace(run.address, run.bytes, request.first.site,
                                 countNear(request.time / kMergedEvents), request.strides,
                                 request.counts)
                        .second)
                    family->runs.push_back(run);
            }
        }
        hold(open, open.requests.size() * sizeof(RepeatedRequest) / sizeof(TimedLine));
    }

    void hold(OpenBox& open, std::size_t lines) {
        open.linesHeld += lines;
        linesHeld_ += lines;
    }

    void use(OpenBox& open, Family& family, std::uint64_t shift) {
        spent_ += kStepsToStartList;
        if (const auto known = family.listsByShift.find(shift); known != family.listsByShift.end())
            return addUse(known->second);
        const std::uint64_t phase = shift % kLineBytes;
        const auto [entry, added] = family.byPhase.try_emplace(phase);
        if (added) {
            entry->second = linesOf(open, family, phase);
            hold(open, entry->second.size());
        }
        std::vector<TimedLine> kept;
        for (const TimedLine& each : entry->second) {
            const std::uint64_t address = each.line.address + shift - phase;
            if (keepsSet_[l2_.setOf(address)] != 0)
                kept.emplace_back(each).line.address = address;
        }
        spent_ += kStepsToPlaceLine * static_cast<double>(entry->second.size());
        const auto number = static_cast<std::uint32_t>(result_.lists.size());
        if (entry->second.size() >= kLinesWorthSharing)
            family.listsByShift[shift] = number;
        else if (kept.empty())
            return;
        linesHeld_ += kept.size() + 1;
        result_.lists.push_back(std::move(kept));
        addUse(number);
    }

    void addUse(std::uint32_t list) {
        if (result_.lists[list].empty())
            return;
        result_.uses.push_back(list);
        result_.lines += static_cast<double>(result_.lists[list].size());
    }

    void touch(const ByteRun& run, double time) {
        for (std::uint64_t line = lineOf(run.address); line < run.address + run.bytes;
             line += kLineBytes) {
            touches_.push_back(
                {line, time, run.request,
                 bytesBetween(std::max(run.address, line) - line, run.address + run.bytes - line)});
            spent_ += kStepsToMakeTouch;
        }
    }

    /// Touches the run in every turn of the request's loops, from this axis inward.
    void repeat(const RepeatedRequest& request, ByteRun run, double time, int axis) {
        const auto repeats = [](std::uint64_t count) { return count > 1; };
        if (std::none_of(request.counts.begin() + axis, request.counts.end(), repeats))
            return touch(run, time);
        const std::uint64_t count = request.counts[axis];
        const std::uint64_t stride = request.strides[axis];
        const std::uint64_t distance = magnitudeOf(stride);
        // Turns of the innermost loop that creep along one sector are taken together.
        std::uint64_t together = 1;
        if (std::none_of(request.counts.begin() + axis + 1, request.counts.end(), repeats) &&
            distance <= run.bytes + longestGapFor(request.first.op))
            together = std::max<std::uint64_t>(
                1, std::min(countNear(kMergedEvents / request.periods[axis]),
                            distance == 0 ? count : kSectorBytes / distance));
        for (std::uint64_t turn = 0; turn < count; turn += together) {
            if (spent_ > mostSteps_ || touches_.size() > kMostLinesKept) {
                spent_ = 2 * mostSteps_;
                return;
            }
            const std::uint64_t growth = (std::min(together, count - turn) - 1) * distance;
            repeat(request,
                   {run.address + turn * stride - (stride == distance ? 0 : growth),
                    run.bytes + growth, run.request},
                   time + static_cast<double>(turn) * request.periods[axis], axis + 1);
        }
    }

    /// Loads of further sectors stay apart, since DRAM may have brought those along.
    static bool absorbs(const OpenBox& open, const Touch& earlier, const Touch& later) {
        const Op op = open.requests[earlier.request].first.op;
        return earlier.line == later.line && later.time - earlier.time <= kMergedEvents &&
               op == open.requests[later.request].first.op &&
               (op == Op::Store || (sectorsIn(later.bytes) & ~sectorsIn(earlier.bytes)) == 0 ||
                (earlier.request == later.request && earlier.time == later.time));
    }

    std::vector<TimedLine> linesOf(const OpenBox& open, const Family& family, std::uint64_t phase) {
        touches_.clear();
        for (ByteRun run : family.runs) {
            run.address += phase;
            repeat(open.requests[run.request], run, open.requests[run.request].time, kBlockAxes);
        }
        if (overdrawn())
            return {};
        std::ranges::sort(touches_, {}, [](const Touch& each) {
            return std::tie(each.line, each.time, each.request, each.bytes);
        });
        std::vector<Touch> merged;
        for (const Touch& each : touches_) {
            if (merged.empty() || !absorbs(open, merged.back(), each))
                merged.push_back(each);
            for (int sector = 0; sector < kSectorsPerLine; ++sector)
                merged.back().bytes[sector] |= each.bytes[sector];
        }
        std::ranges::stable_sort(merged, {}, &Touch::time);
        std::vector<TimedLine> lines;
        lines.reserve(merged.size());
        for (const Touch& each : merged)
            lines.push_back({lineAccessOf(open.requests[each.request].first, each),
                             static_cast<float>(each.time)});
        return lines;
    }

    /// The bytes that L1 asks L2 for, when a lane of this site misses.
    int fetchBytesOf(Request request) {
        const auto [entry, added] = fetchBytes_.try_emplace(request.site, kSectorBytes);
        if (added && request.op == Op::Load) {
            request.mask &= 0 - request.mask;
            measureFootprint(launch_.machine, request, footprint_);
            entry->second *= static_cast<int>(countSectors(footprint_.lines.front().moved));
        }
        return entry->second;
    }

    LineAccess lineAccessOf(const Request& request, const Touch& each) {
        const SectorMask sectors = widenedTo(fetchBytesOf(request), sectorsIn(each.bytes));
        footprint_.op = request.op;
        footprint_.cacheOp = request.cacheOp;
        footprint_.lines.assign(1, {each.line, each.bytes, sectors, sectors});
        caches_.plan(footprint_, request.site, route_);
        return route_.lines.front();
    }

    RunningLaunch& launch_;
    LaunchSurvey& survey_;
    const Hierarchy& caches_;
    CacheShape l2_;
    double mostSteps_;
    std::vector<std::uint8_t> keepsSet_;
    std::map<std::uint32_t, OpenBox> open_; ///< Boxes between their first block and their last.
    std::map<std::uint32_t, int> fetchBytes_;
    BlockLines result_;
    double spent_ = 0;
    std::size_t linesHeld_ = 0;
    std::vector<Touch> touches_;
    Footprint footprint_;
    Route route_;
};

} // namespace

std::optional<BlockLines> listBlockLines(RunningLaunch& launch, LaunchSurvey& survey,
                                         const std::vector<std::uint32_t>& boxOfBlock,
                                         std::uint64_t firstBlock, std::uint32_t setStride,
                                         double mostSteps) {
    return LineLister(launch, survey, setStride, mostSteps).list(boxOfBlock, firstBlock);
}

} // namespace warpscope
