// Requests whose data goes elsewhere than between lanes and their own SM's memories: copies,
// prefetches, the operands of tensor cores, and other blocks' shared memory.

#include "model/base/rounding.h"
#include "model/base/wording.h"
#include "model/explain/buffer_history.h"
#include "model/explain/explanation_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warpscope::explaining {
namespace {

/// "the block of rank 1", "the blocks of ranks 0, 2"
std::string describeRanks(std::uint32_t ranks) {
    std::vector<int> numbers;
    forEachLane(ranks, [&](int rank) { numbers.push_back(rank); });
    return fmt::format(numbers.size() == 1 ? fmt::runtime("the block of rank {}")
                                           : fmt::runtime("the blocks of ranks {}"),
                       fmt::join(numbers, ", "));
}

std::string describeBox(const Subject& subject, const Box& box) {
    if (box.rank == 0)
        return formatBytes(box.rowBytes());
    const auto origin = originOf(box, subject.request());
    std::vector<std::uint32_t> sides(box.rank);
    std::ranges::transform(std::span(box.axes).first(box.rank), sides.begin(), &Box::Axis::count);
    return fmt::format("a box of {} elements at ({})", fmt::join(sides, " × "),
                       fmt::join(std::span(origin).first(box.rank), ", "));
}

std::string describeStage(const Subject& subject) {
    const std::vector<CopyStage> stages = copyStagesOf(subject.run, subject.step);
    const auto current = std::ranges::find_if(stages, &CopyStage::isCurrent);
    if (stages.size() < 2)
        return "";
    const bool fills = subject.request().space == Space::Bulk && subject.request().op == Op::Load;
    return fmt::format(" It {} stage {} of the block's {}.", fills ? "fills" : "drains",
                       current - stages.begin() + 1, stages.size());
}

} // namespace

void explainBox(const Subject& subject, Explanation& explanation) {
    const Request& request = subject.request();
    const Box& box = *detailOf<Box>(request);
    const std::vector<BoxPiece>& pieces = subject.outcome().pieces;
    const char* deed = request.op == Op::Load       ? "asks for"
                       : request.op == Op::Prefetch ? "prefetches"
                       : request.op == Op::Store    ? "stores"
                                                    : "reduces";
    std::string& detail = explanation.detail;
    detail = fmt::format(
        "One thread {} {}{}. The copy engine cuts it at {}the 128-byte lines of "
        "shared memory, into {}, and each costs the sectors that it touches.",
        deed, describeBox(subject, box),
        request.space == Space::Cluster ? " in " + describeRanks(ranksReachedBy(request)) : "",
        box.rows() > 1 ? "its rows and at " : "", counted(pieces.size(), "piece"));
    if (box.swizzleBytes != 0 && request.op != Op::Prefetch)
        detail += " The swizzle moves 16-byte chunks within their lines, at no cost.";
    std::uint64_t outside = 0;
    for (const BoxPiece& piece : pieces)
        outside += piece.bytes - piece.insideBytes;
    if (outside > 0)
        detail +=
            fmt::format(" Of the box, {} lie outside the tensor{}.", formatBytes(outside),
                        request.op == Op::Load ? ": they are filled in, and still count as sectors"
                                               : " and are left out");
    if (std::popcount(box.receivers) > 1)
        detail += fmt::format(" It is read once, and counts in {}.", describeRanks(box.receivers));
    detail += describeStage(subject);
    if (!subject.ideal())
        explanation.fix =
            box.rows() > 1 && box.rowBytes() % kSectorBytes != 0
                ? "Make the box's rows a multiple of 32 bytes long."
                : "Start the copy on a 32-byte boundary at both ends, and so each row too.";
}

void explainOperand(const Subject& subject, Explanation& explanation) {
    const MatrixOperand& operand = *detailOf<MatrixOperand>(subject.request());
    const std::uint64_t bytes = std::uint64_t{operand.rows} * operand.rowBytes;
    explanation.detail =
        fmt::format("The tensor core reads {}, {} × {} elements, straight from shared memory: {} "
                    "for {}, one for each 128 bytes, whatever the swizzle.{}{}",
                    operand.isA ? "A" : "B", operand.isA ? operand.m : operand.k,
                    operand.isA ? operand.k : operand.n,
                    counted(dividedUp(bytes, kLineBytes), "wavefront"), formatBytes(bytes),
                    operand.sharers > 1
                        ? fmt::format(" The {} warps read it once between them, and this is one "
                                      "warp's share.",
                                      operand.sharers)
                        : "",
                    describeStage(subject));
}

void explainRemote(const Subject& subject, Explanation& explanation) {
    explanation.detail = fmt::format(
        "{}, in the shared memory of {}. Between SMs, data travels in sectors of 32 bytes and "
        "meets no bank conflict. L2 takes no part.{}",
        std::popcount(ranksReachedBy(subject.request())) == 1 ? describe(subject.pattern)
                                                              : "Lanes reach different blocks",
        describeRanks(ranksReachedBy(subject.request())),
        isAtomic(subject.request().op) ? " An atomic counts its sectors twice." : "");
    if (!subject.ideal())
        explanation.fix = "Put the lanes' elements side by side. Padding does not help here.";
}

void explainCopyWrite(const Subject& subject, Explanation& explanation) {
    const Request& request = subject.request();
    const CopyPartner& source = *detailOf<CopyPartner>(request);
    std::set<std::uint64_t> sourceLines;
    std::set<std::uint64_t> sharedLines;
    forEachLane(request.mask, [&](int lane) {
        sourceLines.insert(source.offsets[lane] / kLineBytes);
        sharedLines.insert(request.addresses[lane] / kLineBytes);
    });
    explanation.detail = fmt::format(
        "cp.async does not follow the bank rule. A wavefront takes the lanes of a half-warp that "
        "share a global line and a shared line, and that move alike within it. Here {} {} to {}.",
        counted(sourceLines.size(), "global line"), sourceLines.size() == 1 ? "goes" : "go",
        counted(sharedLines.size(), "shared line"));
    if (!subject.ideal())
        explanation.fix = "Copy whole 128-byte lines to whole lines. An XOR swizzle keeps them "
                          "together, and padding splits them.";
}

void explainPrefetch(const Subject& subject, Explanation& explanation) {
    const Traffic& traffic = subject.outcome().tally.traffic;
    explanation.headline = counted(subject.outcome().passes.size(), "line") + " into L2";
    explanation.detail = fmt::format(
        "{}. A prefetch asks L2 for the whole line of each address. No lane waits, and L1 gets "
        "nothing. {}",
        describe(subject.pattern),
        traffic.dramReadSectors == 0
            ? "L2 has it all already."
            : fmt::format("DRAM supplies {}.",
                          formatBytes(traffic.dramReadSectors * kSectorBytes)));
}

void explainSpill(const Subject& subject, Explanation& explanation) {
    const SpillHistory history = spillHistoryOf(subject.run, subject.step);
    const bool stores = subject.request().op == Op::Store;
    explanation.detail = fmt::format(
        "The kernel has more live values than registers, so {} byte {} of each thread's frame in "
        "local memory. The lanes' words lie side by side, in {}.",
        stores ? "the assembler moves one out to" : "the assembler brings one back from",
        subject.pattern.lowest, counted(subject.outcome().lines.size(), "line"));
    if (history.partner)
        explanation.detail += fmt::format(stores ? fmt::runtime(" It comes back {} later.")
                                                 : fmt::runtime(" It went there {} ago."),
                                          counted(history.requestsToPartner, "request"));
    explanation.fix = "Allow more registers a thread, or keep fewer values live at once.";
}

} // namespace warpscope::explaining
