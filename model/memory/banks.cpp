#include "model/memory/banks.h"

#include "model/base/rounding.h"
#include "model/memory/line_gatherer.h"

namespace warpscope {
namespace {

constexpr int kMaxBanks = 32;
constexpr int kKeplerBankBytes = 8;

/// The shifts and mask that take an address to its bank and row.
class BankLayout {
public:
    explicit BankLayout(const Machine& machine)
        : bankMask_(machine.gpu->bankCount - 1),
          bankShift_(std::countr_zero<unsigned>(machine.bankBytes)),
          rowShift_(std::countr_zero<unsigned>(
              machine.gpu->bankCount *
              (machine.gpu->banks == BankRule::Kepler ? kKeplerBankBytes : kWordBytes))) {}

    BankPlace placeOf(std::uint64_t address) const {
        return {static_cast<int>(address >> bankShift_) & bankMask_, address >> rowShift_};
    }
    int rowBytes() const { return 1 << rowShift_; }

private:
    int bankMask_;
    int bankShift_;
    int rowShift_;
};

struct Wavefronts {
    std::array<LaneMask, kWarpLanes> lanes{};
    int count = 0;
};

/// A bank yields one row a pass, to every lane that wants it unless each needs its own turn.
/// Aligned wide accesses share all of their banks or none, so their first word stands for them.
Wavefronts serveRows(const BankLayout& layout, const WarpPart& part, bool lanesTakeTurns) {
    Wavefronts waves;
    std::array<int, kMaxBanks> rowCount{};
    std::array<std::array<std::uint64_t, kMaxBanks>, kWarpLanes> rowInWave;
    forEachLane(part.lanes, [&](int lane) {
        const BankPlace place = layout.placeOf(part.addressOf(lane));
        int& rows = rowCount[place.bank];
        int wave = lanesTakeTurns ? rows : 0;
        while (wave < rows && rowInWave[wave][place.bank] != place.row)
            ++wave;
        rowInWave[wave][place.bank] = place.row;
        rows = std::max(rows, wave + 1);
        waves.lanes[wave] |= 1U << lane;
        waves.count = std::max(waves.count, rows);
    });
    return waves;
}

/// 1.x: a pass broadcasts the lowest waiting lane's word, and serves one lane in each other bank.
Wavefronts serveOneBroadcast(const BankLayout& layout, const WarpPart& part) {
    Wavefronts waves;
    for (LaneMask waiting = part.lanes; waiting != 0; waiting &= ~waves.lanes[waves.count++]) {
        const std::uint64_t broadcast = part.addressOf(std::countr_zero(waiting)) / kWordBytes;
        std::uint32_t busyBanks = 0;
        forEachLane(waiting, [&](int lane) {
            const std::uint32_t bank = 1U << layout.placeOf(part.addressOf(lane)).bank;
            if ((busyBanks & bank) == 0 || part.addressOf(lane) / kWordBytes == broadcast)
                waves.lanes[waves.count] |= 1U << lane;
            busyBanks |= bank;
        });
    }
    return waves;
}

/// An idle partner matches.
bool lanesPairUp(const Request& request, int partnerBit) {
    bool paired = true;
    forEachLane(request.mask, [&](int lane) {
        const int partner = lane ^ partnerBit;
        paired = paired && ((request.mask >> partner & 1) == 0 ||
                            request.addresses[partner] == request.addresses[lane]);
    });
    return paired;
}

/// As many lanes as one row of the banks could feed.
int lanesServedTogether(const Gpu& gpu, const BankLayout& layout, const Request& request,
                        int bytes) {
    const int width = std::bit_ceil<unsigned>(std::max(bytes, kWordBytes));
    int lanes = std::max(1, layout.rowBytes() / width);
    if (gpu.banks == BankRule::Modern && request.op == Op::Load && bytes > kWordBytes &&
        (lanesPairUp(request, 1) || lanesPairUp(request, 2)))
        lanes *= 2;
    return std::min(lanes, kWarpLanes);
}

void addWavefronts(const Wavefronts& waves, int part, Demand& demand, Outcome* outcome) {
    demand.transactions += waves.count;
    demand.idealTransactions += std::min(waves.count, 1);
    if (outcome == nullptr)
        return;
    outcome->parts = part + 1;
    for (int wave = 0; wave < waves.count; ++wave)
        outcome->passes.push_back({waves.lanes[wave], part});
}

} // namespace

BankPlace bankPlaceOf(const Machine& machine, std::uint64_t address) {
    return BankLayout(machine).placeOf(address);
}

int wavefrontsPerPass(const Gpu& gpu, CacheOp cacheOp) {
    return cacheOp == CacheOp::Cas && gpu.banks == BankRule::Modern ? 2 : 1;
}

void serveBanks(const Machine& machine, const Request& request, Footprint& footprint,
                Outcome* outcome) {
    const BankLayout layout(machine);
    const bool oneBroadcast = machine.gpu->banks == BankRule::Tesla;
    const bool atomic = isAtomic(request.op);
    const int bytes = std::clamp<int>(request.bytes, 1, kMaxAccessBytes);
    // 1.x makes a request of each word of a wide access. All conflict alike.
    const int words = oneBroadcast ? dividedUp(bytes, kWordBytes) : 1;
    const int width =
        lanesServedTogether(*machine.gpu, layout, request, oneBroadcast ? kWordBytes : bytes);
    const int groups = kWarpLanes / width;

    Demand& demand = footprint.demand;
    for (int number = 0; number < words * groups; ++number) {
        const WarpPart part{request.mask & laneGroup(number % groups, width), &request.addresses};
        addWavefronts(oneBroadcast && !atomic ? serveOneBroadcast(layout, part)
                                              : serveRows(layout, part, atomic),
                      number, demand, outcome);
    }
    demand.movedBytes = demand.transactions * layout.rowBytes();
    demand.transactions *= wavefrontsPerPass(*machine.gpu, request.cacheOp);
    demand.idealTransactions *= wavefrontsPerPass(*machine.gpu, request.cacheOp);
    demand.l1Cycles = demand.transactions;

    // The hardware refuses a misaligned access, so only a made-up trace has one.
    demand.distinctBytes = isAligned(request) ? gatherAligned(request, footprint.lines).distinct
                                              : demand.requestedBytes;
    footprint.lines.clear();
}

} // namespace warpscope
