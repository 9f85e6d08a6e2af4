// The part of BlockMemory that shows shared-memory accesses to the race checker, and words what it
// finds.

#include "model/executor/block_memory.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::ir {
namespace {

constexpr std::uint64_t kBlocksCheckedForRaces = 2;
constexpr std::int64_t kRaceChecksPerBlock = 30000;

} // namespace

void BlockMemory::startRaceChecks() {
    const auto blocks = static_cast<int>(context_.cluster.count());
    checksRaces_ = blocks > 1 && cluster_->races != nullptr;
    if (rank_ == 0 && block_ < (blocks > 1 ? 1 : kBlocksCheckedForRaces) && !context_.runsApart &&
        (blocks == 1 || context_.options.runsWholeClusters)) {
        int granuleBytes = 4;
        for (const Site& site : context_.code.sites)
            granuleBytes = std::min(granuleBytes, site.bytes);
        cluster_->races =
            std::make_unique<RaceChecker>(granuleBytes, blocks, cluster_->liveWarps / blocks);
        cluster_->raceChecksLeft = kRaceChecksPerBlock * blocks;
        checksRaces_ = true;
    }
}

std::string BlockMemory::noteOnCheckedBlocks() const {
    return fmt::format("(only the first {} blocks are checked)",
                       std::max<std::uint64_t>(cluster_->blocks.size(), kBlocksCheckedForRaces));
}

void BlockMemory::release(const Warp& warp, Meeting& meeting) {
    if (RaceChecker* races = cluster_->races.get())
        races->release(races->agentOf(rank_, warp.number), meeting.arriving);
}

void BlockMemory::acquire(const Warp& warp, const Meeting& meeting) {
    if (RaceChecker* races = cluster_->races.get())
        races->acquire(races->agentOf(rank_, warp.number), meeting.opened);
}

void BlockMemory::synchronise() {
    if (!checksRaces_ || !cluster_->races)
        return;
    cluster_->races->meet(rank_);
    for (const RaceChecker::Hazard& hazard : cluster_->races->takeUnwrittenReads()) {
        // A snippet that never writes is about the reading, not about how the data got there.
        if (context_.options.snippet && !wroteShared_)
            break;
        warn(Finding::Kind::UnwrittenRead, hazard.touch, [&] {
            return fmt::format("uninitialised shared memory: {} reads {} before any thread has "
                               "written it {}",
                               context_.nameThread(hazard.touch.block, hazard.touch.thread),
                               nameSharedElement(hazard.address), noteOnCheckedBlocks());
        });
    }
}

std::string BlockMemory::nameSharedElement(std::uint64_t address) const {
    const std::optional<std::size_t> array = context_.sharedArrayAt(address);
    return array ? context_.nameElement(
                       *array, static_cast<std::int64_t>(address - context_.windows[*array].base))
                 : fmt::format("byte {} of shared memory", address);
}

RaceChecker::Touch BlockMemory::touchBy(const Warp& warp, int lane, Op op) const {
    RaceChecker::Touch touch{warp.step, warp.number * kWarpLanes + lane, block_, warp.requests};
    touch.op = op;
    if (const RaceChecker* races = cluster_->races.get()) {
        touch.agent = races->agentOf(rank_, warp.number);
        touch.time = races->timeOf(touch.agent);
    }
    return touch;
}

bool BlockMemory::spendRaceChecks(std::int64_t requests) {
    if (checksRaces_ && (cluster_->raceChecksLeft -= requests) < 0) { // For the whole cluster.
        cluster_->races.reset();
        checksRaces_ = false;
    }
    return checksRaces_;
}

void BlockMemory::checkRaces(const Warp& warp, WarpRequest& out) {
    if (!spendRaceChecks(1))
        return;
    const Operation& operation = context_.code.steps[warp.step].operation;
    const Request& request = out.request;
    std::uint32_t unaskedBytes = 0;
    for (int byte = 0; operation.opcode == Opcode::Load && byte < request.bytes; ++byte) {
        if ((operation.mode >> byte / bytesOf(operation.type) & kSpeculativeLoad) != 0)
            unaskedBytes |= 1U << byte;
    }
    out.fillAddresses();
    bool raced = false;
    RaceChecker::Touch touch = touchBy(warp, 0, request.op);
    touch.mayBeUnwritten = operation.opcode == Opcode::Atomic &&
                           static_cast<AtomicOp>(operation.mode) == AtomicOp::Exchange;
    touch.isVolatile = request.cacheOp == CacheOp::Volatile;
    // Of lanes in a row that read one place, the first finds any race and the last is remembered.
    LaneMask repeats = 0;
    for (int lane = 1; request.op == Op::Load && lane < kWarpLanes; ++lane)
        repeats |= LaneMask{request.addresses[lane] == request.addresses[lane - 1]} << lane;
    repeats &= request.mask & request.mask << 1;
    LaneMask lanes = request.mask & ~(repeats & repeats >> 1);
    if (!sendsData(request.op) && request.space == Space::Shared && unaskedBytes == 0)
        lanes = cluster_->races->readSafely(touch, rank_, request, lanes);
    forEachLane(lanes, [&](int lane) {
        touch.thread = warp.number * kWarpLanes + lane;
        const std::uint64_t address = request.addresses[lane];
        const SharedPlace place{request.space == Space::Cluster ? rankOfAddress(address) : rank_,
                                static_cast<std::uint32_t>(offsetInBlock(address))};
        checkBytes(touch, place, request.bytes, raced, unaskedBytes);
    });
}

void BlockMemory::checkBytes(const RaceChecker::Touch& touch, SharedPlace place,
                             std::uint32_t bytes, bool& raced, std::uint32_t unaskedBytes) {
    wroteShared_ |= touch.op == Op::Store;
    RaceChecker& races = *cluster_->races;
    const auto hazard = races.check(races.agentOf(rank_, touch.thread / kWarpLanes), touch,
                                    place.rank, place.address, bytes, unaskedBytes);
    if (!hazard || std::exchange(raced, true))
        return;
    // The reader is the one that gets a wrong value, whichever of the two ran first.
    const bool readsNow = hazard->touch.op != Op::Store || hazard->rival->op == Op::Store;
    const RaceChecker::Touch& victim = readsNow ? hazard->touch : *hazard->rival;
    const RaceChecker::Touch& writer = readsNow ? *hazard->rival : hazard->touch;
    const auto describe = [&](const RaceChecker::Touch& each) {
        const Opcode opcode = context_.code.steps[each.step].operation.opcode;
        const bool copies = opcode == Opcode::BulkCopy || opcode == Opcode::TensorCopy;
        return fmt::format("{}{} {}", copies ? "a bulk copy of " : "",
                           context_.nameThread(each.block, each.thread), traitsOf(each.op).verb);
    };
    warn(Finding::Kind::Race, victim, [&] {
        return fmt::format(
            "race in shared memory: {} {}, and {} it on line {} with no {} between them {}",
            describe(victim), nameSharedElement(hazard->address), describe(writer),
            context_.code.details[writer.step].range.line,
            context_.code.hasWaits || victim.block != writer.block ? "barrier" : "__syncthreads()",
            noteOnCheckedBlocks());
    });
}

} // namespace warpscope::ir
