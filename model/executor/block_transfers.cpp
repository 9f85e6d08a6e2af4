// The part of BlockMemory for what moves whole tiles: cp.async, bulk and tensor copies, and a
// tensor core's operands. A copy is complete as soon as it is issued, which is one of the orders
// that the GPU allows.

#include "model/base/diagnostic_codes.h"
#include "model/base/rounding.h"
#include "model/base/wording.h"
#include "model/executor/block_memory.h"
#include "model/memory/boxes.h"
#include "model/memory/sectors.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::ir {
namespace {

constexpr std::uint64_t kBulkAlignment = 16;
constexpr std::uint64_t kMostBoxBytes = 256 * 1024;
constexpr std::uint64_t kMostPrefetchedBytes = 64 << 20;
constexpr int kWarpsOfAProduct = 4;
constexpr std::uint32_t kLongestProductSide = 256;

std::uint64_t laneValue(const Warp& warp, Slot slot, int lane) {
    const WarpValue& value = warp.value(slot);
    Lanes room;
    return value.pattern != nullptr ? value.base + value.pattern->offsets[lane]
                                    : warp.lanesOf(slot, room)[lane];
}

L2Fetch fetchOfBytes(std::uint32_t bytes) {
    return bytes < kLineBytes    ? L2Fetch::Usual
           : bytes == kLineBytes ? L2Fetch::Line
                                 : L2Fetch::TwoLines;
}

/// Along one axis of a tensor map, from a coordinate on. Half-byte elements go in pairs.
Box::Axis axisOf(const TensorMap& map, int axis, std::int64_t coordinate) {
    const std::int64_t step =
        axis == 0 ? (map.elementBits() < 8 ? 2 : 1) : std::max(1U, map.steps[axis]);
    const std::int64_t count = (map.box[axis] + step - 1) / step;
    const auto stepsTo = [&](std::int64_t place) {
        return static_cast<std::uint32_t>(
            std::clamp<std::int64_t>((place - coordinate + step - 1) / step, 0, count));
    };
    return {static_cast<std::uint32_t>(count), stepsTo(0), stepsTo(map.sizes[axis]),
            static_cast<std::uint32_t>((map.sizes[axis] + step - 1) / step),
            step * map.strideBits(axis) / 8};
}

/// From the corner to the end of the last element inside the tensor. Nothing if there is none.
std::optional<std::uint64_t> reachOf(const Box& box) {
    std::uint64_t bytes = box.elementBytes;
    for (const Box::Axis& axis : box.axes) {
        if (axis.firstInside == axis.endInside)
            return std::nullopt;
        bytes += (axis.endInside - 1) * axis.strideBytes;
    }
    return bytes;
}

int swizzleOfDescriptor(std::uint64_t descriptor, bool forTensorMemory) {
    constexpr std::array kSpans{0, 128, 64, 32};
    return forTensorMemory && descriptor >> 61 == 1 ? 128 : kSpans[descriptor >> 62];
}

} // namespace

/// One lane's bulk or tensor copy.
struct BlockMemory::BulkCopy {
    int lane = 0;
    Op op = Op::Load;
    Box box;
    L2Fetch fetch = L2Fetch::Usual;
    std::size_t array = 0;      ///< At the far end.
    std::uint64_t corner = 0;   ///< A global pointer, or an address of shared memory.
    std::optional<int> farRank; ///< If the far end is shared memory.
    std::uint16_t ranks = 0;    ///< A bit for each block that holds the shared end.
    Type element = Type::U32;
    bool fillsWithNan = false;
};

void BlockMemory::addDetail(const CodeStep& step, const Warp& warp, LaunchContext::Worker& worker,
                            WarpRequest& out) {
    const StepDetail& extra = context_.code.details[warp.step];
    const bool writes = step.operation.opcode == Opcode::AsyncCopy;
    const L2Fetch fetch = fetchOfBytes(extra.l2FetchBytes);
    if (!writes && extra.operands.size() < 3) {
        std::shared_ptr<const RequestDetail>& hint = worker.fetchHints[warp.step];
        if (!hint)
            hint = std::make_shared<RequestDetail>(RequestDetail{.l2Fetch = fetch});
        out.request.detail = hint;
        return;
    }

    const Slot other = step.operands[writes ? kCopySource : 2];
    LaneMask reading = out.request.mask;
    if (const WarpValue& sizes = warp.value(step.operands[kCopyReadBytes]);
        writes && !(sizes.isUniform() && static_cast<std::uint32_t>(sizes.base) != 0)) {
        const Lanes bytes = warp.lanesOf(step.operands[kCopyReadBytes]);
        for (int lane = 0; lane < kWarpLanes; ++lane)
            reading &= ~(LaneMask{static_cast<std::uint32_t>(bytes[lane]) == 0} << lane);
    }
    // Arrays of shared memory need not start at a line.
    const std::uint64_t first = laneValue(warp, other, std::countr_zero(reading) % kWarpLanes);
    const std::uint64_t array = arrayOf(first);
    const std::uint64_t phase =
        (first + (array < context_.windows.size() ? context_.windows[array].base : 0)) % kLineBytes;
    const LanePattern* pattern = warp.value(other).pattern;
    const DetailTable::Entry*& known = worker.details.entryOfCopy(
        {out.pattern, pattern, warp.step, static_cast<std::uint32_t>(phase), reading});
    if (known != nullptr)
        return DetailTable::attach(*known, out);

    CopyPartner partner{.reading = reading,
                        .bypassesL1 = context_.code.sites[step.site].cacheOp == CacheOp::Cg};
    const Lanes pointers = warp.lanesOf(other);
    forEachLane(reading, [&](int lane) { partner.offsets[lane] = pointers[lane] - first + phase; });
    const DetailTable::Entry* entry = worker.details.attach({partner, fetch}, out);
    known = pattern != nullptr ? entry : nullptr;
}

void BlockMemory::failCopy(const Warp& warp, int lane, const std::string& problem) const {
    throw InputError(codes::kBadCopy, context_.code.details[warp.step].range,
                     fmt::format("{} {}",
                                 context_.nameThread(block_, warp.number * kWarpLanes + lane),
                                 problem));
}

BlockMemory::SharedPlace BlockMemory::sharedPlaceOf(const Warp& warp, int lane,
                                                    std::uint64_t pointer) const {
    const int rank = takePeer(pointer);
    const std::uint64_t array = arrayOf(pointer);
    if (array < context_.windows.size() && context_.windows[array].space == Space::Shared) {
        const std::uint64_t address =
            context_.windows[array].base + pointer - pointerTo(static_cast<ArrayId>(array));
        if (address >> (kPeerShift - 1) == 0)
            return {rank, static_cast<std::uint32_t>(address)};
    }
    failCopy(warp, lane,
             "needs an address of shared memory here, and has one outside it" +
                 noteOnPeer(pointer));
}

void BlockMemory::requireInitialised(const PhaseBarrier& barrier, const Warp& warp,
                                     int lane) const {
    if (!barrier.initialised)
        failCopy(warp, lane,
                 "signals an mbarrier that has not been initialised; mbarrier.init and a barrier "
                 "must come first");
}

void BlockMemory::reach(const Warp& warp, int lane, LaunchContext::Worker& worker,
                        std::size_t array, std::uint64_t pointer, std::uint64_t bytes,
                        Op op) const {
    const std::uint64_t offset = pointer - pointerTo(static_cast<ArrayId>(array));
    const std::uint64_t size = context_.windows[array].bytes;
    if (offset < size && offset + bytes <= size)
        worker.reachedBytes[array] = std::max(worker.reachedBytes[array], offset + bytes);
    else if (op != Op::Prefetch)
        warnOutOfBounds(warp, lane, offset < size ? pointer + bytes - 1 : pointer, op);
}

std::optional<TensorMap> BlockMemory::tensorMapAt(std::uint64_t pointer,
                                                  LaunchContext::Worker& worker) const {
    const std::optional<std::size_t> array = arrayHolding(pointer, kTensorMapBytes);
    if (!array || context_.windows[*array].space == Space::Shared ||
        context_.windows[*array].space == Space::Local || pointer % sizeof(std::uint64_t) != 0)
        return std::nullopt;
    std::array<std::byte, kTensorMapBytes> bytes{};
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t))
        if (const std::byte* word = worker.values.forReading(pointer + at))
            std::copy_n(word, sizeof(std::uint64_t), &bytes[at]);
    const auto map = std::bit_cast<TensorMap>(bytes);
    const std::uint64_t tensor = arrayOf(map.pointer);
    if (tensor >= context_.windows.size() || context_.windows[tensor].space != Space::Global)
        return std::nullopt;
    return map;
}

/// Returns false if the copy cannot be counted.
bool BlockMemory::cutFromTensor(const Warp& warp, LaunchContext::Worker& worker, BulkCopy& copy) {
    const StepDetail& detail = context_.code.details[warp.step];
    const std::optional<TensorMap> map =
        tensorMapAt(laneValue(warp, detail.operands[kBulkFarEnd], copy.lane), worker);
    if (!map || !detail.note.empty() || map->interleave != 0 || map->elementBits() == 0) {
        warn(Finding::Kind::UncountedCopy, touchBy(warp, copy.lane, copy.op), [&] {
            if (!map && detail.note.empty())
                return std::string(
                    "this copy's tensor map is not known, so its traffic is not counted. Make the "
                    "map with cuTensorMapEncodeTiled in host code and give its sizes with -D, or "
                    "use a line such as "
                    "//@ tensormap NAME = BUFFER box [64][64] swizzle 128");
            return fmt::format(
                "a tensor copy with {} is not modelled, so its traffic is not counted",
                detail.note.empty() ? "interleaved or padded elements" : detail.note);
        });
        return false;
    }
    const std::size_t rank = detail.operands.size() - kBulkExtent;
    if (const std::string fault = map->fault(); !fault.empty())
        failCopy(warp, copy.lane, "uses a tensor map that a GPU refuses: " + fault);
    if (rank != map->lastAxis + 1)
        failCopy(warp, copy.lane,
                 fmt::format("gives {} for a tensor map of rank {}", counted(rank, "coordinate"),
                             map->lastAxis + 1));

    Box& box = copy.box;
    box.rank = static_cast<std::uint8_t>(rank);
    box.elementBytes = static_cast<std::uint8_t>(std::max(1, map->elementBits() / 8));
    box.swizzleBytes = static_cast<std::uint8_t>(map->swizzleBytes());
    box.tensorBase = copy.corner = map->pointer;
    for (int axis = 0; axis < box.rank; ++axis) {
        const std::int64_t coordinate = static_cast<std::int32_t>(
            laneValue(warp, detail.operands[kBulkExtent + axis], copy.lane));
        box.axes[axis] = axisOf(*map, axis, coordinate);
        copy.corner += axis == 0 ? coordinate * map->elementBits() / 8
                                 : coordinate * map->strideBytes[axis - 1];
    }
    copy.element = map->scalar();
    copy.fillsWithNan = map->fillsWithNan != 0;
    copy.fetch = fetchOfBytes(kSectorBytes << std::min(map->promotion, 3U));
    copy.array = arrayOf(map->pointer);
    return true;
}

void BlockMemory::cutFromBytes(const CodeStep& step, const Warp& warp, BulkCopy& copy) {
    const std::vector<Slot>& operands = context_.code.details[warp.step].operands;
    const auto bytes =
        static_cast<std::uint32_t>(laneValue(warp, operands[kBulkExtent], copy.lane));
    if (bytes % kBulkAlignment != 0)
        failCopy(warp, copy.lane,
                 fmt::format("copies {} in bulk, which is not a multiple of 16",
                             counted(bytes, "byte")));
    copy.box.axes[0] = {bytes, 0, bytes, bytes, 1};
    copy.element = step.operation.type;
    copy.corner = laneValue(warp, operands[kBulkFarEnd], copy.lane);
    copy.array = arrayOf(copy.corner);
    if (copy.array >= context_.windows.size())
        failAccess(warp, copy.lane, copy.corner);
    if (context_.windows[copy.array].space == Space::Shared) {
        const SharedPlace place = sharedPlaceOf(warp, copy.lane, copy.corner);
        copy.farRank = place.rank;
        copy.corner = place.address;
    }
}

void BlockMemory::placeInShared(const Warp& warp, LaunchContext::Worker& worker, BulkCopy& copy) {
    const std::vector<Slot>& operands = context_.code.details[warp.step].operands;
    Box& box = copy.box;
    const std::uint64_t pointer = laneValue(warp, operands[kBulkShared], copy.lane);
    const SharedPlace place = sharedPlaceOf(warp, copy.lane, pointer);
    const std::uint64_t alignment = box.rank > 0 ? kLineBytes : kBulkAlignment;
    if (place.address % alignment != 0)
        failCopy(
            warp, copy.lane,
            fmt::format("makes a bulk copy at byte {} of shared memory, which is not a multiple of "
                        "{}; a GPU stops with \"misaligned address\"",
                        place.address, alignment));
    box.receivers =
        static_cast<std::uint16_t>(laneValue(warp, operands[kBulkReceivers], copy.lane));
    if (box.receivers >> cluster_->blocks.size() != 0)
        failCopy(warp, copy.lane,
                 fmt::format("multicasts to block {} of a cluster of {}",
                             std::bit_width(box.receivers) - 1, cluster_->blocks.size()));
    copy.ranks = box.receivers != 0 ? box.receivers : 1U << place.rank;
    box.receivers = copy.ranks == 1U << rank_ ? 0 : copy.ranks;
    box.sharedAddress = place.address;
    const std::size_t array = context_.sharedArrayAt(place.address).value_or(arrayOf(pointer));
    box.sharedArray = static_cast<int>(array);
    if (box.rowBytes() > 0)
        reach(warp, copy.lane, worker, array,
              pointerTo(static_cast<ArrayId>(array)) + place.address - context_.windows[array].base,
              (box.rows() - 1) * box.sharedPitchBytes() + box.rowBytes(),
              copy.op == Op::Load ? Op::Store : Op::Load);
}

/// Checks the copy's ends in shared memory for races, and counts its bytes at its mbarriers.
/// Returns the phase that they count in.
std::uint32_t BlockMemory::completeCopy(const Warp& warp, BulkCopy& copy, bool counted) {
    Box& box = copy.box;
    const std::uint64_t pointer =
        laneValue(warp, context_.code.details[warp.step].operands[kBulkBarrier], copy.lane);
    const std::optional<SharedPlace> signalled =
        pointer != 0 ? std::optional(sharedPlaceOf(warp, copy.lane, pointer)) : std::nullopt;
    if (signalled)
        box.barrierAddress = signalled->address;
    const std::uint64_t bytes = counted ? box.rows() * box.rowBytes() : 0;
    const bool checks = spendRaceChecks(static_cast<std::int64_t>(bytes / kLineBytes));
    bool raced = false;
    const auto check = [&](RaceChecker::Touch touch, int rank, std::uint64_t start) {
        touch.mayBeUnwritten = true;
        for (std::uint64_t row = 0; checks && row < box.rows(); ++row)
            for (std::uint32_t byte = 0; byte < box.rowBytes(); byte += kBulkAlignment)
                checkBytes(
                    touch,
                    {rank, static_cast<std::uint32_t>(swizzled(
                               start + row * box.sharedPitchBytes() + byte, box.swizzleBytes))},
                    kBulkAlignment, raced);
    };
    if (counted && copy.op != Op::Load)
        check(touchBy(warp, copy.lane, Op::Load), rank_, box.sharedAddress);
    if (!signalled || !waits())
        return 0;

    std::uint32_t phase = 0;
    const bool multicasts = copy.op == Op::Load && std::popcount(copy.ranks) > 1;
    forEachLane(copy.farRank ? 1U << *copy.farRank : copy.ranks, [&](int rank) {
        // A pair of blocks that share a tcgen05 product count their bytes in the even one.
        const bool inPair = (context_.code.steps[warp.step].operation.mode & kSignalsInPairs) != 0;
        const int holder = !multicasts ? signalled->rank
                           : inPair    ? (rank & ~1) | (signalled->rank & 1)
                                       : rank;
        PhaseBarrier& barrier = phaseBarrierAt({holder, signalled->address});
        requireInitialised(barrier, warp, copy.lane);
        RaceChecker::Touch touch =
            touchBy(warp, copy.lane, copy.op == Op::Reduce ? Op::Atomic : Op::Store);
        if (checks)
            cluster_->races->handToCopies(touch, barrier.copies, barrier.arriving);
        if (counted)
            check(touch, rank, copy.farRank ? copy.corner : box.sharedAddress);
        phase = barrier.phase;
        barrier.pendingBytes -= static_cast<std::int64_t>(bytes);
        barrier.ignoresBytes |= !counted;
        cluster_->settle(barrier);
    });
    return phase;
}

void BlockMemory::moveBox(const Warp& warp, LaunchContext::Worker& worker, const BulkCopy& copy) {
    const Box& box = copy.box;
    const auto reduction = static_cast<AtomicOp>(
        warp.value(context_.code.details[warp.step].operands[kBulkReduction]).base);
    forEachPiece(box, copy.corner, [&](const BoxPiece& piece) {
        worker.arithmetic.noteSlowOperations(1);
        for (std::uint32_t at = 0; at < piece.bytes; at += kBulkAlignment) {
            const auto address =
                static_cast<std::uint32_t>(swizzled(piece.sharedAddress + at, box.swizzleBytes));
            // Only a tensor's last column can end within 16 bytes.
            const int inside = at < piece.firstInside
                                   ? 0
                                   : static_cast<int>(std::clamp<std::int64_t>(
                                         std::int64_t{piece.firstInside} + piece.insideBytes - at,
                                         0, kBulkAlignment));
            if (copy.op == Op::Load) {
                Chunk chunk = readChunk(worker, piece.address + at, inside);
                if (copy.fillsWithNan)
                    std::fill(chunk.bytes.begin() + inside, chunk.bytes.end(), std::byte{0xFF});
                forEachLane(copy.ranks, [&](int rank) {
                    writeChunk({rank, address}, chunk, kBulkAlignment);
                });
                continue;
            }
            Chunk chunk = readChunk({rank_, address}, inside);
            const SharedPlace far{copy.farRank.value_or(0),
                                  static_cast<std::uint32_t>(piece.address + at)};
            if (copy.op == Op::Reduce)
                chunk.reduce(reduction, copy.element,
                             copy.farRank ? readChunk(far, inside)
                                          : readChunk(worker, piece.address + at, inside));
            if (copy.farRank)
                writeChunk(far, chunk, inside);
            else
                writeChunk(worker, piece.address + at, chunk, inside);
        }
    });
}

bool BlockMemory::copyInBulk(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                             WarpRequest& out) {
    BulkCopy copy{std::countr_zero(warp.active & ~warp.servedLanes), bulkOpOf(step.operation.mode)};
    Box& box = copy.box;
    worker.arithmetic.noteSlowOperations(2);
    bool counted = true;
    if (step.operation.opcode == Opcode::TensorCopy)
        counted = cutFromTensor(warp, worker, copy);
    else
        cutFromBytes(step, warp, copy);
    const std::uint64_t bytes = box.rows() * box.sharedPitchBytes();
    if (bytes > (copy.op == Op::Prefetch ? kMostPrefetchedBytes : kMostBoxBytes))
        failCopy(warp, copy.lane,
                 fmt::format("makes a bulk copy of {}, which no shared memory holds",
                             formatBytes(bytes)));
    if (copy.corner % kBulkAlignment != 0)
        failCopy(
            warp, copy.lane,
            "starts a bulk copy at an address that is not a multiple of 16 bytes, so a GPU stops");

    std::uint32_t phase = 0;
    if (copy.op != Op::Prefetch) {
        placeInShared(warp, worker, copy);
        phase = completeCopy(warp, copy, counted);
    }
    if (!counted) // What it wrote is not known, so any read could look like a fault.
        spendRaceChecks(cluster_->raceChecksLeft + 1);
    const std::optional<std::uint64_t> end = counted ? reachOf(box) : std::nullopt;
    if (end && !copy.farRank) {
        const std::uint64_t start = box.rank > 0 ? box.tensorBase : copy.corner;
        reach(warp, copy.lane, worker, copy.array, start, copy.corner + *end - start, copy.op);
    }
    if (counted && step.written == Written::Needed)
        moveBox(warp, worker, copy);

    // A store that lies wholly outside its tensor moves nothing.
    const bool requests =
        counted && box.rowBytes() > 0 && (end || copy.op == Op::Load) && step.site != kNoSite;
    if (requests) {
        Request& request = out.request;
        request.space = copy.farRank ? Space::Cluster : Space::Bulk;
        request.site = context_.reportedSite(step.site, copy.array, request.space,
                                             box.rows() * box.rowBytes());
        request.op = copy.op;
        request.cacheOp = CacheOp::Default;
        request.bytes = kBulkAlignment;
        request.mask = LaneMask{1} << copy.lane;
        request.phase = phase;
        out.pattern = &kUniform;
        out.base = copy.corner +
                   (static_cast<std::uint64_t>(copy.farRank.value_or(0)) << kClusterRankShift);
        worker.details.attach({box, copy.fetch}, out);
        warp.noteRequest();
    }
    warp.servedLanes |= LaneMask{1} << copy.lane;
    if (warp.servedLanes == warp.active) {
        warp.servedLanes = 0;
        ++warp.step;
    }
    return requests;
}

bool BlockMemory::readOperand(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                              WarpRequest& out) {
    const int lane = std::countr_zero(warp.active);
    const std::vector<Slot>& slots = context_.code.details[warp.step].operands;
    const auto word = [&](MatrixReadOperand which) {
        return static_cast<std::uint32_t>(laneValue(warp, slots[which], lane));
    };
    const bool alone = (step.operation.mode & kReadsForTensorMemory) != 0;
    const bool isA = (step.operation.mode & kReadsA) != 0;
    const std::uint64_t descriptor = laneValue(warp, slots[kMatrixDescriptor], lane);
    const auto offsetAt = [&](int bit) {
        return static_cast<std::uint32_t>(descriptor >> bit & 0x3FFF) << 4;
    };
    const auto side = [&](MatrixReadOperand which) {
        return static_cast<std::uint16_t>(std::min(word(which), 2 * kLongestProductSide));
    };
    const std::uint32_t bits = std::clamp(word(kMatrixElementBits), 1U, 32U);
    const MatrixOperand operand{
        .m = side(kMatrixM),
        .n = side(kMatrixN),
        .k = side(kMatrixK),
        .isA = isA,
        .rows = side(isA ? kMatrixM : kMatrixN),
        .rowBytes = static_cast<std::uint16_t>(side(kMatrixK) * bits / 8),
        .elementBytes = static_cast<std::uint8_t>(std::max(1U, bits / 8)),
        .transposed = (word(kMatrixTransposed) & 1) != 0,
        .swizzleBytes = static_cast<std::uint8_t>(swizzleOfDescriptor(descriptor, alone)),
        .leadingBytes = offsetAt(16),
        .strideBytes = offsetAt(32),
        .sharers = static_cast<std::uint8_t>(alone ? 1 : kWarpsOfAProduct),
        .turn = static_cast<std::uint8_t>(alone ? 0 : warp.number % kWarpsOfAProduct)};
    const std::uint64_t pointer = laneValue(warp, slots[kMatrixStart], lane);
    const std::uint32_t address = sharedPlaceOf(warp, lane, pointer).address;
    const std::uint32_t bytes = operand.rows * operand.rowBytes;

    if (spendRaceChecks(bytes / kLineBytes) && !(isA && operand.transposed)) {
        const std::vector<std::uint64_t> chunks = chunksOf(operand, address);
        // Each warp multiplies its own rows of A by all of B.
        const std::size_t share = chunks.size() / (isA ? operand.sharers : 1);
        RaceChecker::Touch touch = touchBy(warp, lane, Op::Load);
        touch.mayBeUnwritten = true;
        bool raced = false;
        for (const std::uint64_t chunk :
             std::span(chunks).subspan(isA ? share * operand.turn : 0, share))
            checkBytes(touch, {rank_, static_cast<std::uint32_t>(chunk)}, kOperandChunkBytes,
                       raced);
    }

    Request& request = out.request;
    request.site =
        context_.reportedSite(step.site, context_.sharedArrayAt(address).value_or(arrayOf(pointer)),
                              Space::Tensor, bytes);
    request.space = Space::Tensor;
    request.op = Op::Load;
    request.cacheOp = CacheOp::Default;
    request.bytes = kOperandChunkBytes;
    request.mask = warp.active;
    out.pattern = &kUniform;
    out.base = address;
    worker.details.attach({operand}, out);
    worker.arithmetic.noteSlowOperations(1);
    if (!isA) // Once for each product.
        worker.effort.flops +=
            std::uint64_t{2} * operand.m * operand.n * operand.k / operand.sharers;
    warp.noteRequest();
    ++warp.step;
    return true;
}

} // namespace warpscope::ir
