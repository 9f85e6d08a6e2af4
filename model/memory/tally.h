#pragma once

#include <array>
#include <cstdint>

namespace warpscope {

/// What requests cost before any cache is asked. The addresses alone fix it.
struct Demand {
    std::uint64_t requests = 0;
    std::uint64_t requestedBytes = 0; ///< Active lanes times width, as nvprof counts.
    std::uint64_t distinctBytes = 0;  ///< Bytes that several lanes want count once.
    std::uint64_t movedBytes = 0; ///< By the transactions: 128 for a whole line, 32 for a sector.
    std::uint64_t sectors = 0;
    std::uint64_t idealSectors = 0;
    /// In the unit of that generation's profiler. For shared memory these are wavefronts, and for
    /// constant memory distinct addresses.
    std::uint64_t transactions = 0;
    std::uint64_t idealTransactions = 0;
    std::uint64_t l1Requests = 0; ///< As Nsight Compute counts: a wide local access is several.
    std::uint64_t l1Cycles = 0;   ///< Passes through the tags or the banks, whichever are more.

    static constexpr std::array kFields{&Demand::requests,      &Demand::requestedBytes,
                                        &Demand::distinctBytes, &Demand::movedBytes,
                                        &Demand::sectors,       &Demand::idealSectors,
                                        &Demand::transactions,  &Demand::idealTransactions,
                                        &Demand::l1Requests,    &Demand::l1Cycles};
    bool operator==(const Demand&) const = default;
};

/// What the caches made of requests. Order and capacity decide it.
struct Traffic {
    std::uint64_t l1HitSectors =
        0; ///< Of Demand::sectors, in L1 or the cache that stands in for it.
    std::uint64_t l2ReadSectors = 0;
    std::uint64_t l2ReadHitSectors = 0;
    std::uint64_t l2WriteSectors = 0;
    std::uint64_t l2WriteHitSectors = 0;
    std::uint64_t l2AtomicSectors = 0;
    std::uint64_t dramReadSectors = 0;
    std::uint64_t dramWriteSectors = 0;

    static constexpr std::array kFields{&Traffic::l1HitSectors,      &Traffic::l2ReadSectors,
                                        &Traffic::l2ReadHitSectors,  &Traffic::l2WriteSectors,
                                        &Traffic::l2WriteHitSectors, &Traffic::l2AtomicSectors,
                                        &Traffic::dramReadSectors,   &Traffic::dramWriteSectors};
    bool operator==(const Traffic&) const = default;
};

inline Demand& operator+=(Demand& total, const Demand& more) {
#pragma GCC unroll 16
    for (const auto field : Demand::kFields)
        total.*field += more.*field;
    return total;
}

inline Traffic& operator+=(Traffic& total, const Traffic& more) {
    for (const auto field : Traffic::kFields)
        total.*field += more.*field;
    return total;
}

struct Tally {
    Demand demand;
    Traffic traffic;

    Tally& operator+=(const Tally& more) {
        demand += more.demand;
        traffic += more.traffic;
        return *this;
    }

    /// Transactions over the fewest that could have done: 1 is ideal.
    double cost() const {
        return demand.idealTransactions == 0 ? 1.0
                                             : static_cast<double>(demand.transactions) /
                                                   static_cast<double>(demand.idealTransactions);
    }

    bool operator==(const Tally&) const = default;
};

} // namespace warpscope
