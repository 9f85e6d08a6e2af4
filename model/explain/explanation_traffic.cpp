// What the caches and DRAM did about a request, in one sentence.

#include "model/base/wording.h"
#include "model/explain/explanation_parts.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::explaining {
namespace {

const char* firstCacheOf(Path path) {
    return path == Path::ConstantCache   ? "The constant cache"
           : path == Path::ReadOnlyCache ? "The read-only cache"
                                         : "L1";
}

/// " from warp 3", or nothing unless one warp fetched all the sectors that hit.
std::string whoFetched(const Subject& subject) {
    const Recording* recording = subject.run.recording.get();
    std::optional<Issuer> fetcher;
    for (const LineOutcome& line : subject.outcome().lines) {
        if (line.l1.hit == 0)
            continue;
        if (recording == nullptr || !line.l1.fetchedBy || !recording->contains(*line.l1.fetchedBy))
            return "";
        const Issuer& issuer = recording->at(*line.l1.fetchedBy).issuer;
        if (fetcher && *fetcher != issuer)
            return "";
        fetcher = issuer;
    }
    const Issuer& self = subject.step.record.issuer;
    if (!fetcher)
        return "";
    if (*fetcher == self)
        return " from this warp's earlier request";
    return fetcher->block == self.block
               ? fmt::format(" from warp {}", fetcher->warp)
               : fmt::format(" from warp {} of block {}", fetcher->warp, fetcher->block);
}

/// The commonest cause of the request's misses in L1. The reasons are in the order of MissCause.
const char* whyMissed(const Subject& subject) {
    constexpr std::array reasons{"",
                                 "",
                                 " (evicted for lack of room)",
                                 " (evicted from a crowded set)",
                                 "",
                                 " (it was emptied at the launch)",
                                 " (a store dropped the line)"};
    std::array<int, reasons.size()> lines{};
    for (const LineOutcome& line : subject.outcome().lines) {
        if (line.l1.hit != line.l1.asked)
            ++lines[static_cast<std::size_t>(line.l1.cause)];
    }
    return reasons[std::max_element(lines.begin(), lines.end()) - lines.begin()];
}

std::string sourceOfData(const Subject& subject) {
    const Traffic& traffic = subject.outcome().tally.traffic;
    const auto& detail = subject.request().detail;
    const std::string fromDram = formatBytes(traffic.dramReadSectors * kSectorBytes);
    const std::string fromL2 = formatBytes(traffic.l2ReadHitSectors * kSectorBytes);
    const std::uint64_t missed = traffic.l2ReadSectors - traffic.l2ReadHitSectors;
    const char* overfetch = missed == 0 || traffic.dramReadSectors <= missed ? ""
                            : detail && detail->l2Fetch != L2Fetch::Usual
                                ? ", as a hint asks for whole lines"
                                : ", as it reads neighbouring sectors too";
    if (traffic.dramReadSectors == 0)
        return traffic.l2ReadHitSectors > 0 ? "L2 supplies " + fromL2 : "memory supplies it";
    if (traffic.l2ReadHitSectors == 0)
        return fmt::format("DRAM supplies {}{}", fromDram, overfetch);
    return fmt::format("L2 supplies {} and DRAM {}{}", fromL2, fromDram, overfetch);
}

std::string describeRead(const Subject& subject) {
    const Outcome& outcome = subject.outcome();
    const Traffic& traffic = outcome.tally.traffic;
    const char* cache = firstCacheOf(outcome.path);
    if (outcome.path == Path::BypassL1)
        return fmt::format("L1 is bypassed, and {}", sourceOfData(subject));
    // The quads of a texture request also hit what their neighbours have just asked for.
    std::uint64_t hits = traffic.l1HitSectors;
    std::uint64_t sectors = subject.demand().sectors;
    if (detailOf<Texels>(subject.request()) != nullptr) {
        hits -= sectors - subject.demand().movedBytes / kSectorBytes;
        sectors = subject.demand().movedBytes / kSectorBytes;
    }
    if (hits == 0)
        return fmt::format("{} misses{}, and {}", cache, whyMissed(subject), sourceOfData(subject));
    if (hits >= sectors)
        return fmt::format("{} has it all{}", cache, whoFetched(subject));
    const bool byLine =
        outcome.path == Path::L1 && subject.gpu().coalescing == CoalescingRule::LinesWithReplays;
    const auto linesHit =
        std::count_if(outcome.lines.begin(), outcome.lines.end(),
                      [](const LineOutcome& line) { return line.l1.hit == line.l1.asked; });
    const std::string share =
        byLine && linesHit > 0
            ? fmt::format("{} of {}", linesHit, counted(outcome.lines.size(), "line"))
            : fmt::format("{} of {}", hits, counted(sectors, "sector"));
    return fmt::format("{} has {}{}, and {}", cache, share, whoFetched(subject),
                       sourceOfData(subject));
}

std::string describeWrite(const Subject& subject) {
    const auto& lines = subject.outcome().lines;
    const bool reachesL2 = std::any_of(lines.begin(), lines.end(),
                                       [](const LineOutcome& line) { return line.l2.asked != 0; });
    if (subject.request().space == Space::Local && subject.outcome().path == Path::L1 &&
        (!reachesL2 || subject.outcome().tally.traffic.l2ReadSectors > 0))
        return "L1 keeps the written words until their line is evicted";
    return "The words go on to L2, and reach DRAM only when evicted";
}

std::string describeEvictions(const Subject& subject) {
    std::uint64_t evicted = 0;
    std::uint64_t writtenBack = 0;
    for (const LineOutcome& line : subject.outcome().lines) {
        evicted += line.l1.eviction ? 1 : 0;
        writtenBack += line.l1.eviction && line.l1.eviction->writtenBack != 0 ? 1 : 0;
    }
    if (evicted == 0)
        return "";
    return fmt::format("; {} evicted{}", counted(evicted, "line") + (evicted == 1 ? " is" : " are"),
                       writtenBack > 0 ? fmt::format(" and {} written back", writtenBack) : "");
}

} // namespace

std::string describeTraffic(const Subject& subject) {
    if (subject.outcome().path == Path::Uncached)
        return "No cache lies between the warp and DRAM.";
    const Op op = subject.request().op;
    if (isAtomic(op))
        return "L2 carries out the operation.";
    return (op == Op::Store ? describeWrite(subject) : describeRead(subject)) +
           describeEvictions(subject) + ".";
}

} // namespace warpscope::explaining
