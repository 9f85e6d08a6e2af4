// A run's array is a range of bytes, and the bench needs a tile of rows and cells. So each access
// gives a sample of its distinct requests from one block. Their offsets show how large a cell is,
// how long a row, and how much of a row is padding. The offsets are then turned into numbers of
// cells.

#include "model/layout/kernel_tile.h"

#include "model/base/ascii.h"
#include "model/base/wording.h"
#include "model/layout/document.h"
#include "model/memory/sectors.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace warpscope::layout {
namespace {

/// One block shows what all do, and its loops soon repeat themselves.
constexpr std::size_t kRequestsOfASite = 2048;
constexpr std::size_t kLongestAccessLabel = 80;
constexpr int kWidestCell = 16;

/// The requests of one site, each once, with offsets in bytes in place of cells.
struct SiteSample {
    const SiteReport* report = nullptr;
    std::optional<std::uint64_t> block;
    std::size_t seen = 0;
    std::map<std::pair<LaneMask, std::array<std::uint32_t, kWarpLanes>>, TileRequest> requests;
};

bool movesLanesOf(const SiteReport& report, int array) {
    return report.site.array == array && report.site.space == Space::Shared &&
           report.tally.demand.requests > 0;
}

std::vector<SiteSample> samplesOf(const Run& run, int index) {
    const ArrayInfo& array = run.report.arrays[index];
    std::vector<SiteSample> samples;
    std::vector<std::vector<int>> sampleOfSite;
    for (const LaunchReport& launch : run.report.launches) {
        std::vector<int>& ofLaunch = sampleOfSite.emplace_back();
        for (const SiteReport& report : launch.sites) {
            ofLaunch.push_back(movesLanesOf(report, index) ? static_cast<int>(samples.size()) : -1);
            if (ofLaunch.back() >= 0)
                samples.push_back({&report});
        }
    }
    const Recording& recording = *run.recording;
    for (RequestIndex at = recording.first(); at < recording.end(); ++at) {
        const RecordedRequest& record = recording.at(at);
        const int number = sampleOfSite[record.launch][record.site];
        if (number < 0)
            continue;
        SiteSample& sample = samples[number];
        sample.block = sample.block.value_or(record.issuer.block);
        if (sample.block != record.issuer.block || sample.seen == kRequestsOfASite)
            continue;
        const Request request = recording.request(at);
        LaneMask inside = 0;
        std::array<std::uint32_t, kWarpLanes> offsets{};
        forEachLane(request.mask, [&](int lane) {
            const std::uint64_t offset = request.addresses[lane] - array.base;
            if (offset < array.bytes && offset + sample.report->site.bytes <= array.bytes) {
                inside |= 1U << lane;
                offsets[lane] = static_cast<std::uint32_t>(offset);
            }
        });
        if (inside != 0) {
            ++sample.seen;
            const TileRequest first{inside, offsets, 0, request.detail};
            ++sample.requests.try_emplace({inside, offsets}, first).first->second.weight;
        }
    }
    return samples;
}

template <typename Visit>
void forEachOffset(const std::vector<SiteSample>& samples, Visit visit) {
    for (const SiteSample& sample : samples) {
        for (const auto& entry : sample.requests)
            forEachLane(entry.second.mask, [&](int lane) {
                visit(entry.second.cells[lane], sample.report->site.bytes);
            });
    }
}

/// For a flat array: the commonest long step between neighbouring lanes, which go down a column.
std::uint64_t inferredRowBytes(const std::vector<SiteSample>& samples, int elementBytes) {
    std::map<std::uint64_t, double> steps{{std::lcm(kLineBytes, elementBytes), 0}};
    for (const SiteSample& sample : samples) {
        for (const auto& [key, request] : sample.requests) {
            const auto& [mask, offsets] = key;
            const std::int64_t step = std::int64_t{offsets[1]} - offsets[0];
            if ((mask & 7) == 7 && step == std::int64_t{offsets[2]} - offsets[1] &&
                step >= std::max(kSectorBytes, 2 * elementBytes) && step % elementBytes == 0)
                steps[step] += request.weight;
        }
    }
    return std::ranges::max_element(steps, {}, [](const auto& step) { return step.second; })->first;
}

/// Finds the cells and the rows. Untouched columns past a power of two are padding.
void shapeTile(Bench& bench, const ArrayInfo& array, const std::vector<SiteSample>& samples,
               std::uint64_t rowLength) {
    Tile& tile = bench.tile;
    int finest = kWidestCell;
    forEachOffset(samples, [&](std::uint32_t offset, int bytes) {
        finest = std::gcd(finest, std::gcd(static_cast<int>(offset), bytes));
    });
    // A compiler may declare an array as bytes, and a library as one large struct.
    const bool shaped = (array.elementBytes > 1 || array.extents.size() > 1) &&
                        array.elementBytes <= finest * kMostMembers;
    const int elementBytes =
        shaped ? std::max(1, array.elementBytes) : std::min(finest, kWordBytes);
    tile.cellBytes = std::gcd(finest, elementBytes);
    tile.members = elementBytes / tile.cellBytes;
    tile.type =
        tile.cellBytes == array.elementBytes ? array.elementType : typeOfSize(tile.cellBytes);
    const std::uint64_t elements = (array.bytes + elementBytes - 1) / elementBytes;
    if (rowLength == 0)
        rowLength = shaped && array.extents.size() > 1
                        ? array.extents.back()
                        : inferredRowBytes(samples, elementBytes) / elementBytes;
    const auto pitch = static_cast<int>(std::clamp<std::uint64_t>(rowLength, 1, elements));
    tile.rows = static_cast<int>((elements + pitch - 1) / pitch);
    tile.columns = static_cast<int>(std::bit_floor<unsigned>(pitch));
    forEachOffset(samples, [&](std::uint32_t offset, int bytes) {
        const int first = static_cast<int>(offset) / elementBytes;
        const int last = (static_cast<int>(offset) + bytes - 1) / elementBytes;
        tile.columns = std::max(tile.columns, std::min(pitch, first % pitch + last - first + 1));
    });
    bench.given.padding = pitch - tile.columns;
}

std::string identifierOf(std::string_view name) {
    name = source::unqualified(name);
    return isPlainName(name) ? std::string(name) : "tile";
}

} // namespace

std::vector<int> sharedArraysOf(const Run& run) {
    std::map<int, std::uint64_t> excess;
    for (const LaunchReport& launch : run.report.launches) {
        for (const SiteReport& report : launch.sites) {
            const Demand& demand = report.tally.demand;
            if (report.site.array >= 0 && movesLanesOf(report, report.site.array))
                excess[report.site.array] +=
                    demand.transactions - std::min(demand.transactions, demand.idealTransactions);
        }
    }
    std::vector<int> arrays;
    arrays.reserve(excess.size());
    for (const auto& entry : excess)
        arrays.push_back(entry.first);
    std::ranges::stable_sort(arrays, std::greater(), [&](int array) { return excess[array]; });
    return arrays;
}

std::shared_ptr<const Bench> benchOf(const Run& run, std::optional<int> chosen,
                                     std::uint64_t rowLength) {
    if (const std::optional<Design> design = designIn(run.scenario.text, run.machine))
        return benchOf(*design, run.machine);
    const std::vector<int> arrays = sharedArraysOf(run);
    if (arrays.empty() || !run.recording)
        throw InputError("No lane of this code reads or writes a shared array.");
    const int index = chosen.value_or(arrays.front());
    const ArrayInfo& array = run.report.arrays.at(index);
    if (std::ranges::count(arrays, index) == 0)
        throw InputError(fmt::format("{} is not a shared array that lanes read or write.",
                                     source::inQuotes(array.name)));
    if (array.bytes > std::uint64_t{kMostCells} * kWordBytes)
        throw InputError(fmt::format("{} is larger than {}.", source::inQuotes(array.name),
                                     formatBytes(std::uint64_t{kMostCells} * kWordBytes)));
    std::vector<SiteSample> samples = samplesOf(run, index);
    Bench bench{run.machine, {.name = identifierOf(array.name), .base = array.base}};
    if (const std::size_t missing =
            std::erase_if(samples, [](const SiteSample& sample) { return sample.seen == 0; }))
        bench.caveat = fmt::format("It leaves out {} beyond the recorded requests.",
                                   counted(missing, "access"));
    if (samples.empty())
        throw InputError(
            fmt::format("No recorded request lies inside {}.", source::inQuotes(array.name)));
    for (const LaunchReport& launch : run.report.launches) {
        for (const SiteReport& report : launch.sites) {
            if (report.site.array == index && report.site.space != Space::Shared)
                bench.caveat = "It leaves out the accesses of tensor cores and other blocks.";
        }
    }
    shapeTile(bench, array, samples, rowLength);

    const Tile& tile = bench.tile;
    const auto pitch = static_cast<std::uint32_t>(pitchOf(tile, bench.given) * tile.members);
    for (const SiteSample& sample : samples) {
        const Site& site = sample.report->site;
        TileAccess& access = bench.accesses.emplace_back(TileAccess{
            (site.op == Op::Matrix ? "ldmatrix " : "") + clipped(site.text, kLongestAccessLabel),
            site.op, site.bytes, site.cacheOp});
        const double scale = static_cast<double>(sample.report->tally.demand.requests) /
                             static_cast<double>(sample.seen);
        for (const auto& entry : sample.requests) {
            access.requests.emplace_back(entry.second).weight *= scale;
            for (std::uint32_t& cell : access.requests.back().cells) {
                cell /= tile.cellBytes;
                cell = cell / pitch * tile.cellsInRow() + cell % pitch;
            }
        }
    }
    return std::make_shared<const Bench>(std::move(bench));
}

} // namespace warpscope::layout
