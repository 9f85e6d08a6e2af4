// Global and local requests: how their lanes coalesce.

#include "model/base/rounding.h"
#include "model/base/wording.h"
#include "model/explain/explanation_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

namespace warpscope::explaining {
namespace {

constexpr int kLocalWordBytes = 4;
/// Up to this stride, the gaps are more likely a struct's other fields than a matrix's rows.
constexpr std::uint64_t kLargestStructBytes = 64;
constexpr std::uint64_t kWidestAccessBytes = 16;
/// The other warps of an SM make about this many requests while one makes a few.
constexpr RequestIndex kNearbyRequests = 1024;

bool countsSectors(const Subject& subject) {
    return subject.gpu().coalescing == CoalescingRule::Sectors;
}

std::string bytesUsed(const Demand& demand) {
    if (demand.distinctBytes >= demand.movedBytes)
        return "every byte moved is used";
    return fmt::format("{} of {} bytes {} used", formatCount(demand.distinctBytes),
                       formatCount(demand.movedBytes), demand.distinctBytes == 1 ? "is" : "are");
}

std::string extentOf(const Subject& subject) {
    // No lane touches a line that only a hint brings.
    const auto touched =
        std::ranges::count_if(subject.outcome().lines, [](const LineOutcome& line) {
            return line.lanes != 0 || line.wanted != LineBytes{};
        });
    std::string lines = counted(static_cast<std::uint64_t>(touched), "line");
    if (subject.outcome().path == Path::Uncached)
        return counted(subject.outcome().passes.size(), "segment");
    if (subject.outcome().path == Path::L1 && !countsSectors(subject))
        return lines;
    std::uint64_t sectors = 0;
    for (const LineOutcome& line : subject.outcome().lines) {
        for (const std::uint32_t bytes : line.wanted)
            sectors += bytes != 0 ? 1 : 0;
    }
    return fmt::format("{} in {}", counted(sectors, "sector"), lines);
}

int alignmentOf(const Subject& subject) {
    return countsSectors(subject) ? kSectorBytes : kLineBytes;
}

std::string describeStart(const Subject& subject) {
    const std::uint64_t offset = subject.pattern.lowest % alignmentOf(subject);
    const bool regular = subject.pattern.kind == Pattern::Kind::Strided || subject.pattern.dense();
    if (subject.ideal() || offset == 0 || !regular)
        return "";
    // A strided access is called misaligned only if an aligned start would cost less.
    if (!subject.pattern.dense() &&
        demandOf(subject.run.machine,
                 restrided(subject.request(), 0, subject.pattern.strideBytes()))
                .transactions >= subject.demand().transactions)
        return "";
    return fmt::format(" and start {} into a {}", counted(offset, "byte"),
                       countsSectors(subject) ? "sector" : "line");
}

/// The rule that makes the count differ from what the lines alone suggest.
std::string describeRule(const Subject& subject) {
    const Outcome& outcome = subject.outcome();
    const Op op = subject.request().op;
    if (isAtomic(op) && subject.pattern.mostLanesOnOneAddress > 1) {
        return fmt::format(" Atomics on one address take turns, here {} of them.",
                           subject.pattern.mostLanesOnOneAddress);
    }
    if (subject.gpu().coalescing == CoalescingRule::StrictHalfWarp && !subject.ideal()) {
        return " This GPU joins a half-warp only if lane k takes word k of an aligned segment, "
               "with words of 4 bytes or more.";
    }
    if (outcome.path == Path::Uncached)
        return outcome.parts > 1 ? " Each half-warp is served apart." : "";
    if (outcome.path == Path::ReadOnlyCache)
        return " Lanes are looked up four at a time, a sector each.";
    if (!countsSectors(subject) && outcome.parts > 1 && subject.request().space == Space::Global) {
        return fmt::format(" Words of {} bytes go a {}-warp at a time.", subject.request().bytes,
                           outcome.parts == 2 ? "half" : "quarter");
    }
    return "";
}

bool suggestBypass(const Subject& subject, Explanation& explanation) {
    if (subject.run.machine.dlcm != Dlcm::Ca || whyUnavailable(subject.gpu(), "dlcm"))
        return false;
    Machine bypassing = subject.run.machine;
    bypassing.dlcm = Dlcm::Cg;
    const Demand demand = demandOf(bypassing, subject.request());
    if (demand.movedBytes >= subject.demand().movedBytes)
        return false;
    explanation.fix = fmt::format("Try -dlcm=cg: {}, {} bytes.", counted(demand.sectors, "sector"),
                                  formatCount(demand.movedBytes));
    explanation.setting = {"dlcm", "cg"};
    return true;
}

/// On GPUs without caches a transaction moves a segment, whose size varies. So even the fewest
/// transactions may move more bytes than they need.
std::string segmentFix(const Subject& subject) {
    if (subject.outcome().path != Path::Uncached || subject.pattern.dense())
        return "";
    const Demand packed =
        demandOf(subject.run.machine, restrided(subject.request(), 0, subject.pattern.width));
    if (packed.movedBytes >= subject.demand().movedBytes)
        return "";
    return fmt::format("With the elements side by side, they would move {} bytes.",
                       packed.movedBytes);
}

/// The request as it would be if the gaps between its lanes' elements were closed.
Request withoutGaps(const Subject& subject) {
    const Pattern& pattern = subject.pattern;
    Request request = subject.request();
    forEachLane(request.mask, [&](int lane) {
        request.addresses[lane] =
            (request.addresses[lane] - pattern.lowest) / pattern.strideBytes() * pattern.width;
    });
    return request;
}

/// Whether the same thread, just before or after, takes most of the bytes between the lanes.
bool takesItsGapsToo(const Subject& subject) {
    if (!subject.run.recording)
        return false;
    const Recording& recording = *subject.run.recording;
    const Step& step = subject.step;
    const int lane = std::countr_zero(step.request.mask);
    const std::uint64_t own = step.request.addresses[lane];
    const std::uint64_t stride = subject.pattern.strideBytes();
    std::set<std::uint64_t> taken;
    for (RequestIndex index =
             std::max(recording.first() + kNearbyRequests, step.index) - kNearbyRequests;
         index < std::min(recording.end(), step.index + kNearbyRequests); ++index) {
        const RecordedRequest& record = recording.at(index);
        if (record.launch != step.record.launch ||
            record.issuer.block != step.record.issuer.block ||
            record.issuer.warp != step.record.issuer.warp)
            continue;
        const Request other = recording.request(index);
        if (other.op == step.request.op && other.space == step.request.space &&
            (other.mask >> lane & 1) != 0 && other.addresses[lane] / stride == own / stride)
            taken.insert(other.addresses[lane]);
    }
    return 4 * taken.size() * subject.pattern.width >= 3 * stride;
}

/// Gaps between neighbouring lanes: a struct's other members, or a stride in the index.
std::string gapFix(const Subject& subject) {
    const std::uint64_t stride = subject.pattern.strideBytes();
    const std::string result =
        subject.cost(demandOf(subject.run.machine, withoutGaps(subject)).transactions);
    const std::uint64_t widest = std::min(stride & (0 - stride), kWidestAccessBytes);
    const bool widerWouldDo =
        widest > static_cast<std::uint64_t>(subject.pattern.width) && takesItsGapsToo(subject);
    if (const ArrayInfo* array = subject.arrayOfStructs()) {
        const std::string remedy =
            widerWouldDo
                ? fmt::format(
                      "With __align__({0}) on the struct, a copy of it moves {0} bytes at a time.",
                      widest)
                : fmt::format("Keep each member in an array of its own (a struct of arrays): {}.",
                              result);
        return fmt::format("Each lane takes {} of the {} bytes of its {}. {}",
                           subject.pattern.width, stride, array->elementType, remedy);
    }
    if (widerWouldDo)
        return fmt::format("Each thread takes its neighbouring elements one at a time: take {} "
                           "bytes in one vector access.",
                           widest);
    return fmt::format("Put the lanes' elements side by side (a struct of arrays): {}.", result);
}

/// Rows of lanes that are each long enough to fill what they touch, but start off a boundary.
std::string pitchFix(const Subject& subject) {
    const Pattern& pattern = subject.pattern;
    const int runBytes = pattern.runLanes * pattern.width;
    if (pattern.kind != Pattern::Kind::Runs || pattern.stride != pattern.width ||
        runBytes % alignmentOf(subject) != 0)
        return "";
    return fmt::format("Start each run of lanes on a {}-byte boundary, by the rows' pitch or the "
                       "array's offset",
                       alignmentOf(subject));
}

std::string layoutFix(const Subject& subject) {
    const Pattern& pattern = subject.pattern;
    const Op op = subject.request().op;
    if (isAtomic(op) && pattern.mostLanesOnOneAddress > 1)
        return "Combine the lanes' values first, and let one lane make the atomic.";
    if (pattern.kind == Pattern::Kind::Uniform)
        return "Let one lane make the access, and share the value through shared memory.";

    const Demand packed =
        demandOf(subject.run.machine, restrided(subject.request(), 0, pattern.width));
    if (packed.transactions >= subject.demand().transactions)
        return pattern.width < kLocalWordBytes ? "Access 4 bytes or more a lane." : "";
    const std::string result = subject.cost(packed.transactions);
    if (pattern.dense() && pattern.lowest % alignmentOf(subject) != 0)
        return fmt::format("Start on a {}-byte boundary: {}.", alignmentOf(subject), result);
    if (pattern.dense())
        return fmt::format("Let lane k take element k: {}.", result);
    if (pattern.kind == Pattern::Kind::Scattered)
        return "Sort or group the indices, so that neighbouring lanes want nearby elements.";
    if (pattern.gapped() &&
        (subject.arrayOfStructs() != nullptr || pattern.strideBytes() <= kLargestStructBytes))
        return gapFix(subject);
    if (const std::string fix = pitchFix(subject); !fix.empty())
        return fmt::format("{}: {}.", fix, result);
    return fmt::format(
        "Let the whole warp run along one row, or turn the tile in shared memory: {}.", result);
}

} // namespace

void explainGlobal(const Subject& subject, Explanation& explanation) {
    explanation.detail =
        fmt::format("{}{}, so {} {}: {}.{}", describe(subject.pattern), describeStart(subject),
                    subject.pattern.lanes == 1 ? "it touches" : "they touch", extentOf(subject),
                    bytesUsed(subject.demand()), describeRule(subject));
    if (subject.ideal()) {
        explanation.fix = segmentFix(subject);
        return;
    }
    // A layout that is merely off its boundary is better mended than worked around.
    if (subject.pattern.dense() || !suggestBypass(subject, explanation))
        explanation.fix = layoutFix(subject);
}

void explainLocal(const Subject& subject, Explanation& explanation) {
    const int indices = subject.pattern.distinctAddresses;
    const int words = dividedUp(subject.request().bytes, kLocalWordBytes);
    explanation.detail = fmt::format(
        "Local memory gives each {} a line{}, with a word for each lane. {}, so they touch {}: "
        "{}.{}",
        subject.request().bytes == kLocalWordBytes ? "index" : "4 bytes of the array",
        words > 1 ? fmt::format(" ({} to an element)", words) : "",
        indices == 1 ? "All lanes use one index" : fmt::format("Lanes use {} indices", indices),
        extentOf(subject), bytesUsed(subject.demand()),
        subject.outcome().path == Path::Uncached ? describeRule(subject) : "");
    if (subject.ideal())
        return;
    const Demand uniform =
        demandOf(subject.run.machine, restrided(subject.request(), subject.pattern.lowest, 0));
    if (uniform.transactions < subject.demand().transactions) {
        explanation.fix = fmt::format(
            "Give all lanes one index ({}), or move the array to shared memory as [index][thread].",
            subject.cost(uniform.transactions));
    } else if (subject.request().bytes < kLocalWordBytes) {
        explanation.fix = "Each lane owns a 4-byte word: access whole words to use all of it.";
    }
}

} // namespace warpscope::explaining
