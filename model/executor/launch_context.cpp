#include "model/executor/launch_context.h"

#include "model/base/diagnostic_codes.h"
#include "model/ir/passes/specialise.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace warpscope::ir {
namespace {

/// How far an array of no stated size may reach, by space.
constexpr std::array<std::uint64_t, kMemoryCount> kLargestArrayBytes{
    std::uint64_t{1} << (kArrayShift - 2), 512 * 1024, 256 * 1024, 64 * 1024};

/// In the order of Finding::Kind.
constexpr std::array kFindingCodes{
    codes::kOutOfBounds,    codes::kUngivenData,  codes::kSharedRace,        codes::kUnwrittenRead,
    codes::kSkippedBarrier, codes::kSplitBarrier, codes::kUncountedTensorMap};

LaunchContext::Window windowOf(const Array& array, const Launch& launch) {
    const ArrayInfo& info = array.info;
    const std::uint64_t largest = kLargestArrayBytes[static_cast<int>(info.space)];
    LaunchContext::Window window{info.space, info.cacheOp, info.base,
                                 std::min(info.bytes, kLargestArrayBytes[0])};
    if (array.size == Array::Size::AsReached)
        window.bytes = largest;
    if (array.size == Array::Size::DynamicShared) {
        const std::uint64_t dynamicBase = std::max(info.base, launch.kernel->staticSharedBytes);
        window.bytes = dynamicBase + launch.dynamicSharedBytes - info.base;
    }
    return window;
}

std::string nameCoordinates(const Dim3& sides, std::uint64_t index) {
    const Dim3 at = sides.coordinatesOf(index);
    if (sides.z > 1)
        return fmt::format("({}, {}, {})", at.x, at.y, at.z);
    return sides.y > 1 ? fmt::format("({}, {})", at.x, at.y) : std::to_string(at.x);
}

} // namespace

void placeArrays(std::vector<Array>& arrays) {
    std::array<std::uint64_t, kMemoryCount> nextFree{};
    std::map<std::uint64_t, std::uint64_t> placesOfExternShared; // By the front end's base.
    for (ArrayId id = 0; id < arrays.size(); ++id) {
        ArrayInfo& info = arrays[id].info;
        const auto space = static_cast<int>(info.space);
        if (info.space == Space::Global) {
            info.base = pointerTo(id);
        } else if (arrays[id].size == Array::Size::AsReached) {
            const std::uint64_t apart = std::max(info.base, nextFree[space]);
            info.base = arrays[id].externShared
                            ? placesOfExternShared.try_emplace(info.base, apart).first->second
                            : apart;
            nextFree[space] =
                std::max(nextFree[space],
                         (info.base / kLargestArrayBytes[space] + 1) * kLargestArrayBytes[space]);
        }
    }
}

LaunchContext::LaunchContext(const Program& program, const Launch& launch, const Code& code,
                             MemoryImage& image, Options options)
    : program(program), launch(launch), code(code), image(image), options(std::move(options)),
      cluster(launch.clusterShape()), workers_(this->options.workers),
      reportedSites_(2 * code.sites.size() * program.arrays.size()) {
    for (const Array& array : program.arrays)
        windows.push_back(windowOf(array, launch));
    prepareThreadIndices();
    // The arrays of other kernels lie at the same addresses.
    for (const WarpValue& constant : code.constants) {
        const std::uint64_t array = arrayOf(constant.base);
        if (array < windows.size() && windows[array].space == Space::Shared &&
            std::ranges::count(sharedArrays_, array) == 0)
            sharedArrays_.push_back(array);
    }
    std::ranges::stable_sort(sharedArrays_, {},
                             [&](std::size_t array) { return windows[array].bytes; });
}

std::optional<std::size_t> LaunchContext::sharedArrayAt(std::uint64_t address) const {
    for (const std::size_t array : sharedArrays_)
        if (address - windows[array].base < windows[array].bytes)
            return array;
    return std::nullopt;
}

std::uint64_t LaunchContext::blockInTurn(std::uint64_t turn) const {
    if (cluster.count() == 1)
        return turn;
    const Dim3& grid = launch.grid;
    const Dim3 corner =
        Dim3{grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}.coordinatesOf(
            turn / cluster.count());
    const Dim3 within = cluster.coordinatesOf(turn % cluster.count());
    return corner.x * cluster.x + within.x +
           grid.x * (corner.y * cluster.y + within.y + grid.y * (corner.z * cluster.z + within.z));
}

std::shared_ptr<Cluster> LaunchContext::joinCluster(int rank) {
    if (rank == 0)
        latestCluster_ =
            std::make_shared<Cluster>(cluster.count(), launch.block.count(), image.budget);
    return latestCluster_;
}

WARPSCOPE_NOT_INLINED LaunchContext::Worker& LaunchContext::addWorker(int number) {
    workers_[number] = std::make_unique<Worker>(code.steps.size(), image, windows.size());
    return *workers_[number];
}

void LaunchContext::prepareThreadIndices() {
    int allowance = std::numeric_limits<int>::max();
    std::array<Lanes, 3> axes{};
    std::iota(axes[0].begin(), axes[0].end(), 0);
    laneIndex_ = patterns_.intern(axes[0], allowance);
    for (std::uint64_t first = 0; first < launch.block.count(); first += kWarpLanes) {
        for (int lane = 0; lane < kWarpLanes; ++lane) {
            // Lanes past the block's end repeat the last thread, so they widen no range.
            const Dim3 at =
                launch.block.coordinatesOf(std::min(first + lane, launch.block.count() - 1));
            axes[0][lane] = at.x;
            axes[1][lane] = at.y;
            axes[2][lane] = at.z;
        }
        threadIndices_.push_back({patterns_.intern(axes[0], allowance),
                                  patterns_.intern(axes[1], allowance),
                                  patterns_.intern(axes[2], allowance)});
    }
}

std::uint32_t LaunchContext::reportSite(std::atomic<std::uint32_t>& number, std::uint32_t site,
                                        std::size_t array, Space road, std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (number == 0) {
        Site reported = code.sites[site];
        if (memoryOf(reported.space) == reported.space)
            reported.space = windows[array].space;
        if (reported.space == Space::Texture) // PTX asks for four channels, whatever the texel.
            reported.bytes = program.arrays[array].textures[0].image.texelBytes;
        if (memoryOf(road) != road)
            reported.space = road;
        if (bytes != 0)
            reported.bytes = static_cast<int>(bytes);
        reported.cacheOp = bytes != 0 ? CacheOp::Default : cacheOpOf(reported, windows[array]);
        reported.op = opOf(reported, reported.space);
        reported.array = static_cast<int>(array);
        number = options.addSite(std::move(reported)) + 1;
    }
    return number - 1;
}

void LaunchContext::report(Finding::Kind kind, Finding finding,
                           const std::function<std::string()>& describe) {
    finding.kind = kind;
    const std::scoped_lock lock(mutex_);
    finding.diagnostic.code = kFindingCodes[static_cast<std::size_t>(kind)];
    const auto [entry, added] = (runsApart ? findingsApart_ : findings_)
                                    .try_emplace({finding.diagnostic.range, kind}, finding);
    Finding& kept = entry->second;
    kept.diagnostic.count += added ? 0 : 1;
    if (!added && std::pair(kept.block, kept.warp) <= std::pair(finding.block, finding.warp))
        return;
    finding.diagnostic.count = kept.diagnostic.count;
    finding.diagnostic.message = describe();
    kept = std::move(finding);
}

std::vector<Finding> LaunchContext::findings(bool alsoApart) const {
    Findings merged = findings_;
    if (alsoApart)
        merged.insert(findingsApart_.begin(), findingsApart_.end());
    std::vector<Finding> all;
    all.reserve(merged.size());
    for (const auto& [key, finding] : merged)
        all.push_back(finding);
    return all;
}

Effort LaunchContext::effort() const {
    Effort sum;
    for (const auto& worker : workers_)
        for (const auto field : Effort::kFields)
            sum.*field += worker ? worker->effort.*field : 0;
    return sum;
}

WarpLength LaunchContext::longestWarp() const {
    WarpLength longest;
    for (const auto& worker : workers_)
        longest.keepLonger(worker ? worker->longestWarp : WarpLength{});
    return longest;
}

std::uint64_t LaunchContext::reachedBytes(std::size_t array) const {
    std::uint64_t reached = 0;
    for (const auto& worker : workers_)
        reached = std::max(reached, worker ? worker->reachedBytes[array] : 0);
    return reached;
}

std::string LaunchContext::nameThread(std::uint64_t block, int thread) const {
    return fmt::format("thread {} of block {}", nameCoordinates(launch.block, thread),
                       nameCoordinates(launch.grid, block));
}

std::string LaunchContext::nameElement(std::size_t array, std::int64_t offsetBytes) const {
    const ArrayInfo& info = program.arrays[array].info;
    const std::int64_t width = std::max(info.elementBytes, 1);
    std::int64_t index = offsetBytes / width - (offsetBytes % width < 0 ? 1 : 0);
    std::string inner;
    for (std::size_t axis = info.extents.size(); axis > 1 && index >= 0; --axis) {
        const auto extent =
            static_cast<std::int64_t>(std::max<std::uint64_t>(info.extents[axis - 1], 1));
        inner.insert(0, fmt::format("[{}]", index % extent));
        index /= extent;
    }
    return fmt::format("{}[{}]{}", info.name, index, inner);
}

ApartFromLaunch::ApartFromLaunch(LaunchContext& context)
    : context_(context), before_(context.effort()),
      wasApart_(std::exchange(context.runsApart, true)) {
    context.worker(0);
}

ApartFromLaunch::~ApartFromLaunch() {
    for (const auto& worker : context_.workers_)
        if (worker)
            worker->effort = {};
    context_.workers_[0]->effort = before_;
    context_.runsApart = wasApart_;
}

} // namespace warpscope::ir
