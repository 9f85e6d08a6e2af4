#include "model/program/block_memory.h"

#include "model/base/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::ir {
namespace {

constexpr std::uint64_t kBlocksCheckedForRaces = 2;
constexpr std::uint64_t kRaceChecksPerBlock = 30000;
// Keeps a stray offset into a small space positive, and in the right bank.
constexpr std::uint64_t kStrayOffsetMask = (std::uint64_t{1} << 24) - 1;

const char* verbOf(Op op) {
    return op == Op::Store ? "writes" : op == Op::Load || op == Op::Matrix ? "reads" : "updates";
}

std::int64_t offsetOf(std::uint64_t pointer) {
    return static_cast<std::int64_t>(pointer - pointerTo(static_cast<ArrayId>(arrayOf(pointer))));
}

} // namespace

void BlockMemory::startBlock(std::uint64_t block) {
    block_ = block;
    barriersPassed_ = 0;
    std::ranges::fill(sharedValues_, std::byte{0});
    races_.reset();
    if (block >= kBlocksCheckedForRaces)
        return;
    int granuleBytes = 4;
    for (const Site& site : context_.code.sites)
        granuleBytes = std::min(granuleBytes, site.bytes);
    races_ = std::make_unique<RaceChecker>(granuleBytes);
    raceChecksLeft_ = kRaceChecksPerBlock;
}

void BlockMemory::synchronise() {
    ++barriersPassed_;
    if (!races_)
        return;
    for (const RaceChecker::Hazard& hazard : races_->takeUnwrittenReads()) {
        // A snippet that never writes is about the reading, not about how the data got there.
        if (context_.options.snippet && !wroteShared_)
            break;
        warn(Finding::Kind::UnwrittenRead, hazard.touch.step, hazard.touch.thread / kWarpLanes,
             hazard.touch.ordinal, [&] {
                 return fmt::format("uninitialised shared memory: {} reads {} before any thread "
                                    "has written it (only the first {} blocks are checked)",
                                    context_.nameThread(block_, hazard.touch.thread),
                                    nameSharedElement(hazard.address), kBlocksCheckedForRaces);
             });
    }
}

bool BlockMemory::requestByLane(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                                WarpRequest& out) {
    const LaneMask wanted = addressingLanes(step, warp) & ~warp.servedLanes;
    if (wanted == 0) {
        ++warp.step;
        return false;
    }
    ++worker.arithmetic.slowOperations;
    const Lanes pointers = warp.lanesOf(step.operands[0]);
    const std::uint64_t bytes = context_.code.sites[step.site].bytes;
    const std::uint64_t firstArray = arrayOf(pointers[std::countr_zero(wanted)]);
    LaneMask lanes = 0;
    LaneMask strays = 0;
    out.request.addresses = {};
    forEachLane(wanted, [&](int lane) {
        const std::uint64_t array = arrayOf(pointers[lane]);
        if (array >= context_.windows.size())
            failAccess(warp, lane, pointers[lane]);
        const LaunchContext::Window& window = context_.windows[array];
        if (window.space != context_.windows[firstArray].space)
            return;
        const auto offset = static_cast<std::uint64_t>(offsetOf(pointers[lane]));
        std::uint64_t address = window.base + offset;
        if ((address & (bytes - 1)) != 0)
            failAccess(warp, lane, pointers[lane]);
        if (offset >= window.bytes || offset + bytes > window.bytes) {
            strays |= LaneMask{1} << lane;
            address &= window.space == Space::Global ? ~std::uint64_t{0} : kStrayOffsetMask;
        } else {
            worker.reachedBytes[array] = std::max(worker.reachedBytes[array], offset + bytes);
        }
        out.request.addresses[lane] = address;
        lanes |= LaneMask{1} << lane;
    });
    if (strays != 0)
        warnOutOfBounds(warp, std::countr_zero(strays), pointers[std::countr_zero(strays)]);
    describe(step, firstArray, lanes, out.request);
    out.pattern = nullptr;
    warp.servedLanes = lanes == wanted ? 0 : warp.servedLanes | lanes;
    return true;
}

void BlockMemory::failAccess(const Warp& warp, int lane, std::uint64_t pointer) const {
    const Site& site = context_.code.sites[context_.code.steps[warp.step].site];
    const std::string thread = context_.nameThread(block_, warp.number * kWarpLanes + lane);
    const std::uint64_t array = arrayOf(pointer);
    if (array >= context_.windows.size())
        throw InputError(fmt::format("out of bounds: {} {} address {:#x}, which is in no array; "
                                     "the pointer is null or uninitialised, or the index is wild",
                                     thread, verbOf(site.op), pointer),
                         site.range);
    throw InputError(
        fmt::format("misaligned access: {} {} {} bytes at {}, byte {} of the array, which is not a "
                    "multiple of {}; a GPU stops with \"misaligned address\"",
                    thread, verbOf(site.op), site.bytes,
                    context_.nameElement(array, offsetOf(pointer)), offsetOf(pointer), site.bytes),
        site.range);
}

void BlockMemory::warn(Finding::Kind kind, std::uint32_t step, int warp, std::uint64_t ordinal,
                       const std::function<std::string()>& describe) const {
    context_.report(kind,
                    {{Severity::Warning, context_.code.details[step].range}, block_, warp, ordinal},
                    describe);
}

void BlockMemory::warnOutOfBounds(const Warp& warp, int lane, std::uint64_t pointer) const {
    warn(Finding::Kind::OutOfBounds, warp.step, warp.number, warp.requests, [&] {
        const std::size_t id = arrayOf(pointer);
        const ArrayInfo& array = context_.program.arrays[id].info;
        const std::uint64_t elements = context_.windows[id].bytes / std::max(array.elementBytes, 1);
        return fmt::format("out of bounds: {} {} {}, {}",
                           context_.nameThread(block_, warp.number * kWarpLanes + lane),
                           verbOf(context_.code.sites[context_.code.steps[warp.step].site].op),
                           context_.nameElement(id, offsetOf(pointer)),
                           offsetOf(pointer) < 0 ? "before the array's start"
                                                 : fmt::format("but {} has {}", array.name,
                                                               counted(elements, "element")));
    });
}

std::string BlockMemory::nameSharedElement(std::uint64_t address) const {
    for (std::size_t array = 0; array < context_.windows.size(); ++array) {
        const LaunchContext::Window& window = context_.windows[array];
        if (window.space == Space::Shared && address - window.base < window.bytes &&
            sharedArraysUsed_[array])
            return context_.nameElement(array, static_cast<std::int64_t>(address - window.base));
    }
    return fmt::format("byte {} of shared memory", address);
}

void BlockMemory::checkRaces(const Warp& warp, WarpRequest& out) {
    if (out.request.op == Op::Load &&
        context_.code.steps[warp.step].operation.mode == kSpeculativeLoad)
        return;
    out.fillAddresses();
    const std::size_t array = arrayOf(warp.lanesOf(
        context_.code.steps[warp.step].operands[0])[std::countr_zero(out.request.mask)]);
    sharedArraysUsed_.resize(context_.windows.size());
    sharedArraysUsed_[array] = true;
    wroteShared_ |= out.request.op == Op::Store;
    const auto hazard = races_->check(out.request, {warp.step, warp.number * kWarpLanes,
                                                    barriersPassed_, warp.requests, out.request.op,
                                                    out.request.cacheOp == CacheOp::Volatile});
    if (hazard) {
        // The reader is the one that gets a wrong value, whichever of the two ran first.
        const bool readsNow = hazard->touch.op != Op::Store || hazard->rival->op == Op::Store;
        const RaceChecker::Touch& victim = readsNow ? hazard->touch : *hazard->rival;
        const RaceChecker::Touch& writer = readsNow ? *hazard->rival : hazard->touch;
        warn(Finding::Kind::Race, victim.step, victim.thread / kWarpLanes, victim.ordinal, [&] {
            return fmt::format(
                "race in shared memory: {} {} {}, and {} {} it on line {} with no __syncthreads() "
                "between them (only the first {} blocks are checked)",
                context_.nameThread(block_, victim.thread), verbOf(victim.op),
                nameSharedElement(hazard->address), context_.nameThread(block_, writer.thread),
                verbOf(writer.op), context_.code.details[writer.step].range.line,
                kBlocksCheckedForRaces);
        });
    }
    if (--raceChecksLeft_ == 0)
        races_.reset();
}

} // namespace warpscope::ir
