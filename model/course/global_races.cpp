#include "model/course/global_races.h"

#include "model/base/diagnostic_codes.h"

#include <fmt/format.h>

namespace warpscope::course {
namespace {

/// Watching this many lines, 8 MB of global memory, takes 200 MB. Further lines go unwatched.
constexpr std::size_t kMaxWatchedLines = 65'536;

std::size_t raceKindOf(Op op) {
    return isAtomic(op) ? 2 : op == Op::Store ? 1 : 0;
}

} // namespace

bool GlobalRaces::Touch::racesWith(const Touch& earlier) const {
    const bool unordered =
        block != earlier.block || (warp != earlier.warp && barriers == earlier.barriers);
    return (bytes & earlier.bytes) != 0 && unordered && raceKindOf(op) != raceKindOf(earlier.op);
}

void GlobalRaces::see(const Request& request, const Issuer& issuer, std::uint32_t barriersPassed,
                      const Run& soFar) {
    if (request.space != Space::Global || request.op == Op::Prefetch || first_)
        return;
    if (launch_ != soFar.report.launches.size()) {
        launch_ = soFar.report.launches.size();
        lines_.clear();
        blocksThatMayWait_.clear();
    }
    const LaunchReport& launch = soFar.report.launches.back();
    const Site& site = launch.sites[request.site].site;
    if (request.op == Op::Atomic)
        blocksThatMayWait_.insert(issuer.block);
    // The blocks of a cluster have barriers of their own, which requests do not show.
    if (site.array < 0 || readOnly_.contains(soFar.report.arrays[site.array].name) ||
        request.cacheOp == CacheOp::Volatile || blocksThatMayWait_.contains(issuer.block) ||
        launch.shape.cluster.count() > 1)
        return;
    Touch now{static_cast<std::uint32_t>(issuer.block),
              barriersPassed,
              site.range.line,
              issuer.warp,
              0,
              request.op};
    forEachLane(request.mask, [&](int lane) {
        for (std::uint64_t byte = 0; byte < request.bytes; byte += 4) {
            const std::uint64_t address = request.addresses[lane] + byte;
            now.bytes = ((1U << std::min<int>(request.bytes, 4)) - 1) << address % 4;
            touch(address, now, soFar.report.arrays[site.array]);
        }
    });
}

void GlobalRaces::touch(std::uint64_t address, const Touch& now, const ArrayInfo& array) {
    if (lines_.size() == kMaxWatchedLines && !lines_.contains(address / kLineBytes))
        return;
    Word& word = lines_[address / kLineBytes][address % kLineBytes / 4];
    for (std::size_t at = 0; at < 2 * word.size() && !first_; ++at) {
        const Touch* earlier = at % 2 == 0 ? &word[at / 2].latest : &word[at / 2].byAnother;
        if (!now.racesWith(*earlier))
            continue;
        const auto said = [](const Touch& each) {
            return fmt::format("warp {} of block {} {}", each.warp, each.block,
                               traitsOf(each.op).verb);
        };
        first_ = warningOf(
            codes::kGlobalRace, {now.line, 1, now.line, 1},
            fmt::format("race in global memory: {} {}[{}], and {} it on line {}; {}", said(now),
                        array.name, (address - array.base) / std::max(array.elementBytes, 1),
                        said(*earlier), earlier->line,
                        now.block == earlier->block ? "no __syncthreads() lies between them"
                                                    : "blocks run in any order"));
    }
    // An access from another block races with more than one from this block does.
    auto& [latest, byAnother] = word[raceKindOf(now.op)];
    const bool keepsOtherBlock = byAnother.bytes != 0 && byAnother.block != now.block;
    // Lanes may touch a word a byte at a time.
    const bool continues =
        latest.block == now.block && latest.warp == now.warp && latest.barriers == now.barriers;
    const std::uint8_t earlierBytes = continues ? latest.bytes : 0;
    if (latest.block != now.block || (latest.warp != now.warp && !keepsOtherBlock))
        byAnother = latest;
    latest = now;
    latest.bytes |= earlierBytes;
}

} // namespace warpscope::course
