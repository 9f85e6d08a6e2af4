#include "model/memory/footprint.h"

#include "model/memory/address_map.h"
#include "model/memory/banks.h"
#include "model/memory/coalescing.h"

namespace warpscope {
namespace {

bool skipsL1(CacheOp cacheOp) {
    return cacheOp == CacheOp::Cg || cacheOp == CacheOp::Cv || cacheOp == CacheOp::Volatile;
}

Path globalLoadPath(const Machine& machine, CacheOp cacheOp) {
    const Gpu& gpu = *machine.gpu;
    if (cacheOp == CacheOp::Nc && gpu.readOnlyPath != ReadOnlyPath::None)
        return gpu.readOnlyPath == ReadOnlyPath::L1 ? Path::L1 : Path::ReadOnlyCache;
    if (gpu.globalCaching == GlobalCaching::Never)
        return Path::BypassL1;
    // -dlcm only replaces the default operator.
    const bool namesItsOwn = cacheOp != CacheOp::Default && cacheOp != CacheOp::Nc;
    const bool cached = machine.dlcm == Dlcm::Ca || cacheOp == CacheOp::Ca ||
                        (namesItsOwn && gpu.globalCaching == GlobalCaching::ByDefault);
    return cached ? Path::L1 : Path::BypassL1;
}

void measure(const Machine& machine, const Request& request, Footprint& footprint,
             Outcome* outcome) {
    footprint.space = request.space;
    footprint.op = request.op;
    footprint.cacheOp = request.cacheOp;
    footprint.path = pathOf(machine, request.space, request.op, request.cacheOp);
    footprint.demand = {};
    if (request.mask == 0) {
        footprint.lines.clear();
        return;
    }
    footprint.demand.requests = 1;
    footprint.demand.l1Requests = 1;
    footprint.demand.requestedBytes = std::popcount(request.mask) * request.bytes;
    if (request.space == Space::Shared)
        serveBanks(machine, request, footprint, outcome);
    else
        coalesce(*machine.gpu, request, footprint, outcome);
}

} // namespace

Path pathOf(const Machine& machine, Space space, Op op, CacheOp cacheOp) {
    const Gpu& gpu = *machine.gpu;
    if (space == Space::Shared)
        return Path::SharedBanks;
    if (space == Space::Constant)
        return Path::ConstantCache;
    if (gpu.l2Bytes == 0)
        return Path::Uncached;
    if (isAtomic(op))
        return Path::BypassL1;
    if (space == Space::Local) {
        // Nobody else can see local memory, so `volatile` need not go to L2.
        const bool cached = gpu.localCaching != LocalCaching::None &&
                            (cacheOp == CacheOp::Volatile || !skipsL1(cacheOp));
        return cached ? Path::L1 : Path::BypassL1;
    }
    if (skipsL1(cacheOp))
        return Path::BypassL1;
    if (op == Op::Store)
        return gpu.globalStores == GlobalStorePolicy::Allocate ? Path::L1 : Path::BypassL1;
    return globalLoadPath(machine, cacheOp);
}

void measureFootprint(const Machine& machine, const Request& request, Footprint& footprint) {
    measure(machine, request, footprint, nullptr);
}

void measureFootprint(const Machine& machine, const Request& request, Footprint& footprint,
                      Outcome& outcome) {
    outcome = {};
    measure(machine, request, footprint, &outcome);
    outcome.path = footprint.path;
    outcome.tally.demand = footprint.demand;
    outcome.addresses = request.addresses;
    if (request.space == Space::Local)
        forEachLane(request.mask, [&](int lane) {
            outcome.addresses[lane] = interleaved(request.addresses[lane], lane);
        });
    outcome.lines.resize(footprint.lines.size());
    for (std::size_t index = 0; index < footprint.lines.size(); ++index) {
        outcome.lines[index].address = footprint.lines[index].address;
        outcome.lines[index].wanted = footprint.lines[index].wanted;
    }
}

} // namespace warpscope
