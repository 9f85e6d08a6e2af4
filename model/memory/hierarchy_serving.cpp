// A request's way through the caches, with every rule. This is the reference that the short cuts in
// hierarchy_batches.cpp are tested against.

#include "model/memory/hierarchy.h"

#include <algorithm>

namespace warpscope {
namespace {

bool isEvictFirst(CacheOp cacheOp) {
    return cacheOp == CacheOp::Cs || cacheOp == CacheOp::Lu;
}

bool dropsOnPassing(const Gpu& gpu, const Footprint& footprint) {
    if (!meetsL1(footprint.space) || footprint.op == Op::Prefetch)
        return false;
    return footprint.op != Op::Load || footprint.space == Space::Local || gpu.bypassDropsLine;
}

Handling handlingOf(const Gpu& gpu, const Footprint& footprint) {
    if (footprint.path == Path::BypassL1 || footprint.path == Path::Uncached)
        return dropsOnPassing(gpu, footprint) ? Handling::PassByAndDrop : Handling::PassBy;
    const bool writeBack =
        footprint.space == Space::Local && gpu.localCaching == LocalCaching::WriteBack;
    if (footprint.op == Op::Store)
        return writeBack ? Handling::WriteBack : Handling::WriteThrough;
    if (footprint.space == Space::Constant)
        return Handling::ReadConstant;
    return writeBack && isEvictFirst(footprint.cacheOp) ? Handling::ReadLastUse : Handling::Read;
}

Manner mannerOf(const Footprint& footprint, const LineTouch& touch) {
    if (isEvictFirst(footprint.cacheOp))
        return Manner::EvictFirst;
    if (footprint.cacheOp == CacheOp::NoAllocate)
        return Manner::NoAllocate;
    const bool plain = footprint.op == Op::Load ||
                       (footprint.op == Op::Store && fullSectors(touch.wanted) == touch.moved);
    const bool widens = footprint.fetchesWholeLines && touch.sectors != kWholeLine;
    return plain && touch.repeats == 0 && !widens ? Manner::Plain : Manner::Fiddly;
}

void sendDown(LineQueue& forL2, const LineAccess& line, unsigned sectors, Op op) {
    forL2.push(line);
    LineAccess& sent = forL2.lines().back();
    sent.sectors = static_cast<SectorMask>(sectors);
    sent.repeats = 0;
    sent.op = op;
}

/// Of the line that the cache has just given up.
void writeBack(LineQueue& forL2, const Cache& cache, std::uint32_t account, unsigned dirty) {
    if (dirty != 0)
        sendDown(forL2, {cache.lastWriteBack().address, cache.lastWriteBack().bytes, account},
                 dirty, Op::Store);
}

} // namespace

void Hierarchy::plan(const Footprint& footprint, std::uint32_t account, Route& route) const {
    route.space = footprint.space;
    route.path = footprint.path;
    route.lines.resize(footprint.lines.size());
    const Handling handling = handlingOf(*machine_.gpu, footprint);
    auto line = route.lines.begin();
    for (const LineTouch& touch : footprint.lines) {
        // Field by field: a whole temporary makes the processor stall on copying it.
        line->address = touch.address;
        line->bytes = touch.wanted;
        line->account = account;
        line->sectors = touch.sectors;
        line->moved = touch.moved;
        line->alsoFetched = footprint.fetchesWholeLines ? kWholeLine : 0;
        line->repeats = touch.repeats;
        line->op = footprint.op;
        line->manner = mannerOf(footprint, touch);
        line->handling = handling;
        ++line;
    }
    for (LineAccess& hinted : std::span(route.lines).last(footprint.hintedLines)) {
        hinted.op = Op::Prefetch;
        hinted.manner = Manner::Fiddly;
        hinted.handling = Handling::PassBy;
    }
}

WARPSCOPE_NOT_INLINED void Hierarchy::enqueueLocal(const Route& route, const Issuer& issuer,
                                                   LineQueue& forSm) {
    for (const LineAccess& line : route.lines) {
        forSm.push(line);
        LineAccess& queued = forSm.lines().back();
        queued.address = localAddressOf(issuer, frameBytes_, line.address);
        queued.cache = static_cast<std::uint16_t>(cacheFor(route.path, issuer));
        if (!passesBy(line.handling))
            queued.place = smCaches_[queued.cache].locate(queued.address);
    }
}

void Hierarchy::bypass(const LineAccess& line, const Witness* witness, LineQueue& forL2) {
    if (line.handling == Handling::PassByAndDrop) {
        Cache& cache = smCaches_[line.cache];
        const MissCause cause =
            line.op == Op::Load ? MissCause::Bypass : MissCause::InvalidatedByStore;
        writeBack(forL2, cache, line.account, cache.drop(line.address, cause, witness));
    }
    forL2.push(line);
    forL2.lines().back().sectors = line.moved;
    if (witness != nullptr && l2_.shape().sets > 0)
        witness->lookup->cause = MissCause::Bypass;
}

/// Returns how many sectors hit. A write-back goes down before the line's own traffic.
WARPSCOPE_NOT_INLINED unsigned Hierarchy::serveLine(const LineAccess& line, const Witness* witness,
                                                    LineQueue& forL2) {
    Cache& cache = smCaches_[line.cache];
    if (passesBy(line.handling) ||
        (line.manner == Manner::NoAllocate && !cache.holds(line.address))) {
        bypass(line, witness, forL2);
        return 0;
    }
    CacheAccess access{line.address,
                       line.place,
                       &line.bytes,
                       line.sectors,
                       line.manner == Manner::EvictFirst,
                       line.handling == Handling::WriteBack,
                       witness};
    if (line.op == Op::Store) {
        const CacheResult result = cache.write(access);
        writeBack(forL2, cache, line.account, result.writtenBack);
        if (!access.leavesDirty)
            sendDown(forL2, line, line.sectors, Op::Store);
        return countSectors(result.hit) + line.repeats;
    }

    if (!machine_.gpu->l1ReadsWrittenBytes)
        access.bytes = nullptr;
    const CacheResult result = cache.read(access, line.moved);
    writeBack(forL2, cache, line.account, result.writtenBack);
    if (result.fetched != 0)
        sendDown(forL2, line, result.fetched, Op::Load);
    if (line.handling == Handling::ReadLastUse)
        cache.markClean(line.address, fullSectors(line.bytes));
    else if (line.handling == Handling::ReadConstant && result.fetched != 0)
        forL2.lines().back().address += kConstantWindow;
    return countSectors(result.hit) + line.repeats;
}

/// Returns the sectors that DRAM supplied to complete the line that this one displaced.
unsigned Hierarchy::queuePartialLine(std::uint64_t address) {
    const std::size_t limit = mostPartialLines_;
    if (limit == 0)
        return 0;
    if (partialLines_.size() < limit) {
        partialLines_.push_back(address);
        return 0;
    }
    std::swap(address, partialLines_[oldestPartial_]);
    oldestPartial_ = oldestPartial_ + 1 == limit ? 0 : oldestPartial_ + 1;
    l2_.locate(partialLines_[std::min(oldestPartial_ + kLinesAhead, limit - 1)]);
    return l2_.completeSectors(address);
}

/// Returns the sectors read from DRAM.
WARPSCOPE_NOT_INLINED unsigned Hierarchy::serveBelow(const LineAccess& line, Traffic& traffic,
                                                     const Witness* witness) {
    const bool counts = line.op != Op::Prefetch;
    const std::uint32_t sectors = counts ? countSectors(line.sectors) + line.repeats : 0;
    const bool reads = line.op != Op::Store;
    const bool writes = sendsData(line.op);
    if (l2_.shape().sets == 0) {
        traffic.dramReadSectors += reads ? sectors : 0;
        traffic.dramWriteSectors += writes ? sectors : 0;
        return reads && counts ? line.sectors : 0;
    }
    if (line.op == Op::Load)
        traffic.l2ReadHitSectors += line.repeats;
    if (line.sectors == 0) { // Only the zeros of a box that lies outside its tensor.
        traffic.l2ReadSectors += sectors;
        return 0;
    }

    CacheAccess access{
        line.address, line.place, nullptr, line.sectors, line.manner == Manner::EvictFirst,
        writes,       witness,    false};
    CacheResult result;
    if (reads) {
        result = l2_.read(access, dramFills_[line.sectors] | line.alsoFetched);
        (writes ? traffic.l2AtomicSectors : traffic.l2ReadSectors) += sectors;
        if (writes) {
            constexpr std::size_t kPieces = 4096;
            atomicsOfPieces_.resize(kPieces);
            atomicsOfPieces_[line.address / Placement::kPieceBytes % kPieces] += sectors;
        }
        traffic.l2ReadHitSectors += line.op == Op::Load ? countSectors(result.hit) : 0;
        traffic.dramReadSectors += countSectors(result.fetched);
    } else {
        access.bytes = &line.bytes;
        result = l2_.write(access);
        traffic.l2WriteSectors += sectors;
        traffic.l2WriteHitSectors += countSectors(result.hit);
        if (result.becamePartial)
            traffic.dramReadSectors += countSectors(queuePartialLine(line.address));
    }
    traffic.dramWriteSectors += countSectors(result.writtenBack);
    return result.fetched;
}

void Hierarchy::serveWitnessed(RequestIndex index, Outcome* outcome, Traffic& traffic) {
    const bool hasL2 = l2_.shape().sets > 0;
    for (const LineAccess& line : forSm_.lines()) {
        if (hasL2)
            l2_.locate(line.address); // Only to prefetch its set.
        if (!histories_.empty()) {
            histories_[line.cache].prefetchFor(line.address);
            histories_.back().prefetchFor(line.address);
        }
    }
    causes_.clear();
    for (const LineAccess& line : forSm_.lines()) {
        LineOutcome unseen;
        LineOutcome& seen = outcome != nullptr ? outcome->lines[causes_.size()] : unseen;
        seen.address = line.address;

        const Witness inSm{index, &seen.l1, histories_.empty() ? nullptr : &histories_[line.cache]};
        traffic.l1HitSectors += serveLine(line, &inSm, forL2_);
        const int readOnlyNumber = static_cast<int>(line.cache % cachesPerSm_) - kFirstReadOnly;
        if (readOnlyNumber > 0 && seen.l1.set >= 0)
            seen.l1.set += readOnlyNumber * smCaches_[line.cache].shape().sets;

        for (LineAccess& sent : forL2_.lines()) {
            const bool own = &sent == &forL2_.lines().back() &&
                             (sent.address == line.address || sent.op != Op::Store);
            const Witness inL2{index, own ? &seen.l2 : nullptr,
                               histories_.empty() ? nullptr : &histories_.back()};
            sent.place = hasL2 ? l2_.locate(sent.address) : 0;
            const unsigned fetched = serveBelow(sent, traffic, &inL2);
            if (own)
                seen.dramRead = static_cast<SectorMask>(fetched);
        }
        forL2_.clear();
        if (footprint_.path == Path::Uncached && sendsData(line.op))
            seen.dramWritten = line.moved;
        causes_.push_back({seen.l1.cause, seen.l2.cause});
    }
    forSm_.clear();
}

Tally Hierarchy::serve(const Request& request, const Issuer& issuer, RequestIndex index,
                       Outcome* outcome) {
    if (outcome != nullptr)
        measureFootprint(machine_, request, footprint_, *outcome);
    else
        measureFootprint(machine_, request, footprint_);

    Tally tally{footprint_.demand};
    plan(footprint_, 0, route_);
    enqueue(route_, 0, issuer, forSm_);
    if (outcome == nullptr && tracking_ == Tracking::Counters) {
        serveInSm(forSm_, {&tally.traffic, 1}, forL2_);
        serveInL2(forL2_, {&tally.traffic, 1});
    } else {
        serveWitnessed(index, outcome, tally.traffic);
    }

    if (outcome == nullptr)
        return tally;
    outcome->tally = tally;
    if (request.space == Space::Local) {
        for (Pass& pass : outcome->passes)
            pass.address = localAddressOf(issuer, frameBytes_, pass.address);
        forEachLane(request.mask, [&](int lane) {
            outcome->addresses[lane] =
                localAddressOf(issuer, frameBytes_, outcome->addresses[lane]);
        });
    }
    return tally;
}

} // namespace warpscope
