#include "model/executor/block_memory.h"

#include "model/base/wording.h"
#include "model/gpu/occupancy.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::ir {
namespace {

constexpr std::uint32_t kStepsPerScatteredLane = 5;
// Keeps a stray offset into a small space positive, and in the right bank.
constexpr std::uint64_t kStrayOffsetMask = (std::uint64_t{1} << 24) - 1;

std::int64_t offsetOf(std::uint64_t pointer) {
    return static_cast<std::int64_t>(pointer - pointerTo(static_cast<ArrayId>(arrayOf(pointer))));
}

/// A request costs more if its lanes lie far enough apart for each to have a line of its own.
std::uint32_t extraStepsOf(const WarpRequest& out) {
    const bool mayScatter = reachesL2(out.request.space) &&
                            (out.pattern == nullptr || out.pattern->highest - out.pattern->lowest >=
                                                           kLineBytes * (kWarpLanes - 1));
    return mayScatter ? kStepsPerScatteredLane * std::popcount(out.request.mask) : 0;
}

} // namespace

LaneMask BlockMemory::addressingLanes(const CodeStep& step, LaneMask active) {
    if (!movesMatrices(step.operation.opcode))
        return active;
    return active & static_cast<LaneMask>((std::uint64_t{1} << 8 * (step.operation.mode / 2)) - 1);
}

void BlockMemory::startBlock(std::uint64_t block) {
    block_ = block;
    const bool clustered = context_.cluster.count() > 1;
    const bool joins = clustered && context_.options.runsWholeClusters && !context_.runsApart;
    rank_ = clustered ? clusterRankOf(context_.launch.grid, context_.cluster, block) : 0;
    if (joins) {
        cluster_ = context_.joinCluster(rank_);
    } else if (loneCluster_) {
        // Most blocks leave it as they found it, and it is far from the host's cache by now.
        if (context_.code.hasWaits || context_.code.passesValues || checksRaces_)
            loneCluster_->restart();
    } else {
        cluster_ = loneCluster_ = std::make_shared<Cluster>(
            context_.cluster.count(), context_.launch.block.count(), context_.image.budget);
    }
    waits_ = context_.code.hasWaits &&
             (clustered ? joins : !context_.runsApart || context_.code.passesValues);
    startRaceChecks();
}

int BlockMemory::takePeer(std::uint64_t& pointer) const {
    const std::uint64_t array = arrayOf(pointer);
    const std::int64_t tag = (offsetOf(pointer) + (1 << (kPeerShift - 1))) >> kPeerShift;
    if (tag < 1 || tag > std::ssize(cluster_->blocks) || array >= context_.windows.size() ||
        context_.windows[array].space != Space::Shared)
        return rank_;
    pointer -= static_cast<std::uint64_t>(tag) << kPeerShift;
    return static_cast<int>(tag - 1);
}

/// For a stray pointer that looks like one into a block which the cluster lacks.
std::string BlockMemory::noteOnPeer(std::uint64_t pointer) const {
    const std::int64_t tag = offsetOf(pointer) >> kPeerShift;
    const std::uint64_t array = arrayOf(pointer);
    if (!context_.code.hasWaits || tag < 1 || tag > kMaxClusterBlocks ||
        array >= context_.windows.size() || context_.windows[array].space != Space::Shared)
        return {};
    return fmt::format(". It leads to block {} of a cluster of {}; a line such as //@ cluster {} "
                       "gives the cluster's size",
                       tag - 1, cluster_->blocks.size(),
                       std::bit_ceil(static_cast<std::uint64_t>(tag)));
}

WARPSCOPE_NOT_INLINED bool BlockMemory::access(const CodeStep& step, Warp& warp,
                                               LaunchContext::Worker& worker, WarpRequest& out) {
    const Opcode opcode = step.operation.opcode;
    if (opcode == Opcode::BulkCopy || opcode == Opcode::TensorCopy)
        return copyInBulk(step, warp, worker, out);
    if (opcode == Opcode::ReadOperand)
        return readOperand(step, warp, worker, out);
    if (isTexelAccess(opcode))
        return accessTexels(step, warp, worker, out);
    const bool requests = step.site != kNoSite;
    if (requests && !requestByPattern(step, warp, worker, out) &&
        !requestByLane(step, warp, worker, out))
        return false;
    if (checksRaces_ && requests && memoryOf(out.request.space) == Space::Shared)
        checkRaces(warp, out);
    if (step.hasDetail && requests)
        addDetail(step, warp, worker, out);
    if (warp.servedLanes == 0 && step.hasValues)
        moveValues(step, warp, worker);
    if (requests) {
        warp.noteRequest();
        worker.arithmetic.extraSteps += extraStepsOf(out);
    }
    warp.step += warp.servedLanes == 0 ? 1 : 0;
    return requests;
}

void BlockMemory::describe(const CodeStep& step, std::size_t array, LaneMask lanes,
                           Request& request, bool remote) {
    const Site& site = context_.code.sites[step.site];
    const LaunchContext::Window& window = context_.windows[array];
    request.space = remote ? Space::Cluster : window.space;
    request.site = context_.reportedSite(step.site, array, request.space);
    request.op = context_.opOf(site, request.space);
    request.cacheOp = context_.cacheOpOf(site, window);
    request.bytes = static_cast<std::uint8_t>(site.bytes);
    request.mask = lanes;
}

/// The usual case: all 32 lanes are aligned and inside one array, which the pattern's range shows.
bool BlockMemory::requestByPattern(const CodeStep& step, const Warp& warp,
                                   LaunchContext::Worker& worker, WarpRequest& out) {
    const auto [pointer, pattern] = warp.value(step.operands[0]);
    const std::uint64_t array = arrayOf(pointer);
    const LaneMask lanes = addressingLanes(step, warp.active);
    if (pattern == nullptr || array >= context_.windows.size() || lanes == 0)
        return false;
    const LaunchContext::Window& window = context_.windows[array];
    const std::uint64_t bytes = context_.code.sites[step.site].bytes;
    const std::uint64_t start = pointerTo(static_cast<ArrayId>(array));
    const std::uint64_t offset = pointer - start;
    const std::uint64_t reach = pattern->highest + bytes;
    if (static_cast<std::int64_t>(offset) + pattern->lowest < 0 || offset + reach > window.bytes ||
        (((window.base + offset) | pattern->offsetBits) & (bytes - 1)) != 0)
        return false;
    std::uint64_t& reached = worker.reachedBytes[array];
    if (offset + reach > reached) { // Idle lanes reach nothing.
        forEachLane(lanes, [&, &offsets = pattern->offsets](int lane) {
            reached = std::max(reached, offset + offsets[lane] + bytes);
        });
    }
    describe(step, array, lanes, out.request);
    out.pattern = pattern;
    out.base = window.base + offset;

    if (!step.hasValues && addressingLanes(step, kAllLanes) == kAllLanes) {
        const Request& request = out.request;
        worker.lastAccesses[warp.step] = {.pattern = pattern,
                                          .leastPointer = start - pattern->lowest,
                                          .pointers = window.bytes - reach + pattern->lowest + 1,
                                          .toAddress = window.base - start,
                                          .toReach = reach - start,
                                          .reachedBytes = &reached,
                                          .steps = extraStepsOf(out),
                                          .misalignedBits = static_cast<std::uint32_t>(bytes - 1),
                                          .site = request.site,
                                          .space = request.space,
                                          .op = request.op,
                                          .cacheOp = request.cacheOp,
                                          .bytes = request.bytes};
    }
    return true;
}

/// The usual scattered case: all 32 lanes are aligned, and in a part of one array that earlier
/// requests have reached.
bool BlockMemory::requestWithinReach(const CodeStep& step, const Lanes& pointers, LaneMask lanes,
                                     const LaunchContext::Worker& worker, Request& request) {
    const std::uint64_t array = arrayOf(pointers[0]);
    const std::uint64_t bytes = context_.code.sites[step.site].bytes;
    if (array >= context_.windows.size() || worker.reachedBytes[array] < bytes)
        return false;
    const std::uint64_t start = pointerTo(static_cast<ArrayId>(array));
    const std::uint64_t base = context_.windows[array].base;
    const std::uint64_t furthest = worker.reachedBytes[array] - bytes;
    std::uint64_t signs = 0;
    std::uint64_t addressBits = 0;
    Lanes addresses;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
        const std::uint64_t offset = pointers[lane] - start;
        signs |= offset | (furthest - offset);
        addresses[lane] = base + offset;
        addressBits |= addresses[lane];
    }
    if (signs >> 63 != 0 || (addressBits & (bytes - 1)) != 0)
        return false;
    request.addresses = addresses;
    describe(step, array, lanes, request);
    return true;
}

bool BlockMemory::requestByLane(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                                WarpRequest& out) {
    const LaneMask wanted = addressingLanes(step, warp.active) & ~warp.servedLanes;
    if (wanted == 0) {
        ++warp.step;
        return false;
    }
    worker.arithmetic.noteSlowOperations(1);
    Lanes room;
    const Lanes& pointers = warp.lanesOf(step.operands[0], room);
    const std::uint64_t bytes = context_.code.sites[step.site].bytes;
    const std::uint64_t firstArray = arrayOf(pointers[std::countr_zero(wanted)]);
    out.pattern = nullptr;
    if (requestWithinReach(step, pointers, wanted, worker, out.request)) {
        warp.servedLanes = 0;
        return true;
    }
    LaneMask lanes = 0;
    LaneMask strays = 0;
    const bool partial = step.operation.opcode == Opcode::Load &&
                         context_.code.details[warp.step].operands.size() > 1;
    const Lanes partBytes = partial ? warp.lanesOf(step.operands[1]) : Lanes{};
    const bool prefetches = step.operation.opcode == Opcode::Prefetch;
    if (prefetches && (firstArray >= context_.windows.size() ||
                       context_.windows[firstArray].space != Space::Global)) {
        warp.servedLanes = 0; // It never faults, and does nothing outside global memory.
        ++warp.step;
        return false;
    }
    std::uint64_t firstPointer = pointers[std::countr_zero(wanted)];
    const bool remote = takePeer(firstPointer) != rank_;
    out.request.addresses = {};
    forEachLane(wanted, [&](int lane) {
        const std::uint64_t array = arrayOf(pointers[lane]);
        if (array >= context_.windows.size() && prefetches)
            return;
        if (array >= context_.windows.size())
            failAccess(warp, lane, pointers[lane]);
        const LaunchContext::Window& window = context_.windows[array];
        std::uint64_t pointer = pointers[lane];
        const int rank = window.space == Space::Shared ? takePeer(pointer) : rank_;
        if (window.space != context_.windows[firstArray].space || (rank != rank_) != remote)
            return;
        const auto offset = static_cast<std::uint64_t>(offsetOf(pointer));
        std::uint64_t address = window.base + offset;
        if ((address & (bytes - 1)) != 0)
            failAccess(warp, lane, pointer);
        const std::uint64_t end =
            offset + (partial ? std::min(bytes, extend(Type::U32, partBytes[lane])) : bytes);
        if (offset >= window.bytes || end > window.bytes) {
            strays |= LaneMask{1} << lane;
            address &= window.space == Space::Global ? ~std::uint64_t{0} : kStrayOffsetMask;
        } else {
            worker.reachedBytes[array] = std::max(worker.reachedBytes[array], end);
        }
        out.request.addresses[lane] =
            address + (remote ? std::uint64_t(rank) << kClusterRankShift : 0);
        lanes |= LaneMask{1} << lane;
    });
    if (strays != 0 && !prefetches)
        warnOutOfBounds(warp, std::countr_zero(strays), pointers[std::countr_zero(strays)],
                        context_.code.sites[step.site].op);
    describe(step, firstArray, lanes, out.request, remote);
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
                                     thread, traitsOf(site.op).verb, pointer),
                         site.range);
    throw InputError(
        fmt::format("misaligned access: {} {} {} bytes at {}, byte {} of the array, which is not a "
                    "multiple of {}; a GPU stops with \"misaligned address\"",
                    thread, traitsOf(site.op).verb, site.bytes,
                    context_.nameElement(array, offsetOf(pointer)), offsetOf(pointer), site.bytes),
        site.range);
}

void BlockMemory::warn(Finding::Kind kind, const RaceChecker::Touch& place,
                       const std::function<std::string()>& describe) const {
    context_.report(kind,
                    {{Severity::Warning, context_.code.details[place.step].range},
                     place.block,
                     place.thread / kWarpLanes,
                     place.ordinal},
                    describe);
}

void BlockMemory::warnOutOfBounds(const Warp& warp, int lane, std::uint64_t pointer, Op op) const {
    takePeer(pointer);
    if (const std::string note = noteOnPeer(pointer); !note.empty())
        failCopy(warp, lane, "uses an address outside its cluster's shared memory" + note);
    warn(Finding::Kind::OutOfBounds, touchBy(warp, lane, op), [&] {
        const std::size_t id = arrayOf(pointer);
        const ArrayInfo& array = context_.program.arrays[id].info;
        const std::uint64_t elements = context_.windows[id].bytes / std::max(array.elementBytes, 1);
        return fmt::format("out of bounds: {} {} {}, {}",
                           context_.nameThread(block_, warp.number * kWarpLanes + lane),
                           traitsOf(op).verb, context_.nameElement(id, offsetOf(pointer)),
                           offsetOf(pointer) < 0 ? "before the array's start"
                                                 : fmt::format("but {} has {}", array.name,
                                                               counted(elements, "element")));
    });
}

} // namespace warpscope::ir
