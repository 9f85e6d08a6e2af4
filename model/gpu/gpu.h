#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

/// The first compute capability that has a target such as sm_90a.
inline constexpr int kFirstWithSpecificTarget = 90;

/// `Quoted` is from a table that somebody other than NVIDIA compiled.
enum class Basis { Documented, Measured, Simulator, Assumed, Fitted, Quoted };

/// One figure of a GPU file as people read it, with where it comes from.
struct Figure {
    std::string key;   ///< "l2_bytes"
    std::string label; ///< "L2 size"
    std::string value; ///< "50 MB"
    Basis basis = Basis::Assumed;
    std::string source;
};

enum class CoalescingRule {
    StrictHalfWarp,   ///< 1.0 and 1.1
    HalfWarpSegments, ///< 1.2 and 1.3
    LinesWithReplays, ///< Fermi and Kepler
    Sectors,          ///< Maxwell and later
};

enum class BankRule { Tesla, Fermi, Kepler, Modern };

/// Whether ordinary global loads stay in L1.
enum class GlobalCaching { Never, OnRequest, ByDefault };
/// What a global store does at L1 on its way to L2.
enum class GlobalStorePolicy { Invalidate, Allocate };
enum class LocalCaching { None, WriteBack, WriteThrough };
/// Where `ld.global.nc` is cached.
enum class ReadOnlyPath { None, OwnCache, L1 };
/// How a line finds its set.
enum class SetIndex {
    Modulo,
    Hashed, ///< Each run of as many lines as there are sets is turned by a pseudo-random amount.
    Prime,  ///< The line's bits, folded by XOR, modulo a prime number of sets.
    Paged,  ///< Modulo a prime number of sets, with each 2 MB page turned pseudo-randomly.
};
/// The L1/shared split of a launch that asks for none.
enum class DefaultSplit { MostShared, KeepOccupancy };
enum class Profilers { Nvprof, Both, NsightCompute };

/// They shape the order of requests. scheduler.h says why each is needed.
struct OrderLimits {
    int l2LinesPerTurn = 0;
    int scatteredLines = 0; ///< A request that touches this many lines counts as scattered.
    int crowdedWarps = 0;   ///< An SM with more ready warps than this counts as crowded.
    int longestBurst = 0;   ///< Of scattered requests from one warp of a crowded SM.
};

/// docs/gpus.md defines each figure, and figure_table.cpp names it in files. app/crossing can copy
/// at most 100 members of a struct, so further figures go into groups such as `order`.
struct Gpu {
    /// What `--arch` and traces call it: "sm_35", "toy" or "t4". Empty for a user's own file.
    std::string id;
    std::string arch;   ///< "sm_35", or "toy"
    std::string family; ///< "Kepler"
    std::string name;   ///< "Tesla K40"
    std::vector<std::string> aliases;
    int computeCapability = 0; ///< 35 for 3.5
    Profilers profilers = Profilers::Both;

    int smCount = 1;
    int clockMhz = 0;
    int dramGbPerSecond = 0;
    int fp32LanesPerSm = 0;
    int schedulersPerSm = 1;
    int l1LatencyCycles = 0;
    int l2LatencyCycles = 0;
    int dramLatencyCycles = 0;

    int maxWarpsPerSm = 0;
    int maxBlocksPerSm = 0;
    int maxThreadsPerBlock = 0;
    int maxGridX = 0;
    int maxGridZ = 0;
    int registersPerSm = 0;
    int maxRegistersPerBlock = 0;
    int maxRegistersPerThread = 0;
    int registerPartitions = 1;
    int registerUnit = 1; ///< A warp's registers are allocated in multiples of this.
    int maxLocalBytes = 0;

    std::vector<int> sharedKbChoices; ///< Ascending.
    int unifiedKb = 0;                ///< L1 and shared memory together, or zero if they are apart.
    int separateL1Kb = 0;
    DefaultSplit defaultSplit = DefaultSplit::MostShared;
    int spareSharedKb = 0; ///< Up to here, the driver carves out room for more blocks than fit.
    int maxStaticSharedBytes = 0;
    int maxSharedBytesPerBlock = 0;
    int reservedSharedBytes = 0; ///< Per block.
    int sharedUnitBytes = 1;
    BankRule banks = BankRule::Modern;
    int bankCount = 32;

    CoalescingRule coalescing = CoalescingRule::Sectors;
    int widestGlobalAccessBytes = 0; ///< For each lane. Other spaces stop at 16.
    GlobalCaching globalCaching = GlobalCaching::Never;
    GlobalStorePolicy globalStores = GlobalStorePolicy::Invalidate;
    LocalCaching localCaching = LocalCaching::None;
    int l1Sets = 0; ///< One of these two is fixed, and the other, zero here, follows from the size.
    int l1Ways = 0;
    int l1ReservedBytes = 0;         ///< Part of L1 that holds no cached lines.
    bool l1ReadsWrittenBytes = true; ///< Written bytes of a partly written sector are a hit.
    bool bypassDropsLine = false;    ///< A load that bypasses L1 also removes its line from it.
    SetIndex setIndex = SetIndex::Hashed;

    ReadOnlyPath readOnlyPath = ReadOnlyPath::None;
    int readOnlyBytes = 0; ///< Of each scheduler's own cache.
    int constantCacheBytes = 0;

    std::uint64_t l2Bytes = 0;       ///< Nominal. Zero where there is no L2.
    std::uint64_t l2UsableBytes = 0; ///< Less, where lines are kept in two partitions at once.
    int l2Ways = 16;
    SetIndex l2SetIndex = SetIndex::Hashed;
    /// Older partly written lines than these are completed from DRAM. Zero: they never are.
    int l2PartialLines = 0;
    int dramFetchBytes = 32;

    OrderLimits order;

    // The clock: an SM's arithmetic,
    int integerLanesPerSm = 0;
    int fp64LanesPerSm = 0;
    int specialLanesPerSm = 0;
    int tensorFlopsPerSmCycle = 0;
    double warpProductSpeed = 0; ///< The share of that which mma reaches. wgmma reaches it all.
    int arithmeticLatencyCycles = 0;
    int fp64LatencyCycles = 0;
    int specialLatencyCycles = 0;
    int tensorLatencyCycles = 0;
    int branchCycles = 0;
    int barrierLatencyCycles = 0;
    int barrierCyclesPerWarp = 0;
    // its way to memory,
    int memoryQueueDepth = 0; ///< Of each scheduler, in instructions.
    int sharedLatencyCycles = 0;
    int textureLatencyCycles = 0;
    int clusterLatencyCycles = 0;
    double sectorsIntoSmPerCycle = 0;
    double sectorsOutOfSmPerCycle = 0;
    int sectorsInFlightPerSm = 0;
    int joiningStoreLines = 0; ///< The most that a store may touch, if the next is to join it.
    int operandCacheBytes = 0; ///< Of each scheduler, for constants that all lanes share.
    int constantLoadCacheBytes = 0;
    int constantMissCycles = 0; ///< What a miss in either adds.
    int operandFillCycles = 0;  ///< Between an SM's misses of operands, while all SMs have them.
    // L2,
    int l2SectorsPerCycle = 0;   ///< That all its slices read together.
    double l2LocalWriteCost = 0; ///< Where writing global memory costs 1.
    int atomicExtraCycles = 0;
    double floatAtomicCycles = 0;
    // DRAM,
    int dramChannelGbPerSecond = 0;
    int dramBanks = 0; ///< Of a channel.
    int dramRowBytes = 0;
    int dramRowMissBytes = 0; ///< Opening a row takes a channel as long as moving so many.
    double dramEfficiency = 0;
    double dramMixedEfficiency = 0; ///< With as many writes as reads.
    double dramLatencySpread = 0;   ///< The share of the latency that varies.
    double dramLatencyGrowth = 0;   ///< The share that is added at half of the bandwidth.
    // and the launch.
    int launchNanoseconds = 0;
    double blockStartCycles = 0; ///< From one block to the next, over the whole GPU.
    int blockTurnaroundCycles = 0;

    std::vector<Figure> figures;
};

const char* nameOf(Basis basis);

/// The generations, oldest first, and the toy GPU last: the files of resources/gpus that have no
/// base. gpu_catalogue.h has every architecture and board.
const std::vector<std::shared_ptr<const Gpu>>& builtInGpus();
/// Whether this is the path of a user's own description, rather than the name of a built-in GPU.
bool namesGpuFile(std::string_view name);
/// A built-in GPU, by architecture ("sm_90", "8.6"), family ("hopper") or board ("Tesla T4").
/// Throws InputError, with the nearest names.
std::shared_ptr<const Gpu> findGpu(std::string_view name);

} // namespace warpscope
