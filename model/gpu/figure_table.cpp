#include "model/gpu/figure_table.h"

#include "model/gpu/gpu_file.h"

#include <algorithm>

namespace warpscope {
namespace {

using FigureKind = FigureSpec::Kind;

constexpr double kKb = 1024;
constexpr double kMb = 1024 * kKb;
constexpr double kLargestGrid = 0x7FFFFFFF;

template <typename Value>
FigureSpec figure(const char* key, const char* label, Value Gpu::*member, FigureKind kind,
                  double lowest, double highest) {
    FigureSpec spec{key, label, kind, lowest, highest};
    spec.store = [member](Gpu& gpu, double value) {
        if constexpr (std::is_same_v<Value, std::vector<int>>)
            (gpu.*member).push_back(static_cast<int>(value));
        else if constexpr (std::is_enum_v<Value>)
            gpu.*member = static_cast<Value>(static_cast<int>(value));
        else
            gpu.*member = static_cast<Value>(value);
    };
    return spec;
}

FigureSpec count(const char* key, const char* label, int Gpu::*member, double lowest,
                 double highest, const char* unit = "") {
    FigureSpec spec = figure(key, label, member, FigureKind::Count, lowest, highest);
    spec.unit = unit;
    return spec;
}

FigureSpec count(const char* key, const char* label, int OrderLimits::*member, double lowest,
                 double highest) {
    FigureSpec spec{key, label, FigureKind::Count, lowest, highest};
    spec.store = [member](Gpu& gpu, double value) { gpu.order.*member = static_cast<int>(value); };
    return spec;
}

template <typename Value>
FigureSpec bytes(const char* key, const char* label, Value Gpu::*member, double lowest,
                 double highest) {
    return figure(key, label, member, FigureKind::Bytes, lowest, highest);
}

FigureSpec ratio(const char* key, const char* label, double Gpu::*member, double lowest,
                 double highest) {
    return figure(key, label, member, FigureKind::Ratio, lowest, highest);
}

FigureSpec flag(const char* key, const char* label, bool Gpu::*member) {
    return figure(key, label, member, FigureKind::Flag, 0, 1);
}

template <typename Enum>
FigureSpec choice(const char* key, const char* label, Enum Gpu::*member,
                  std::vector<std::string_view> choices) {
    FigureSpec spec = figure(key, label, member, FigureKind::Choice, 0, 0);
    spec.choices = std::move(choices);
    return spec;
}

FigureSpec ifGiven(FigureSpec spec) {
    spec.ifAbsent = FigureSpec::IfAbsent::KeepDefault;
    return spec;
}

std::vector<FigureSpec> boardFigures() {
    return {
        count("sm_count", "SMs", &Gpu::smCount, 1, kMaxSms),
        count("clock_mhz", "Clock", &Gpu::clockMhz, 1, 100'000, " MHz"),
        count("dram_gb_per_second", "DRAM bandwidth", &Gpu::dramGbPerSecond, 1, 1'000'000, " GB/s"),
        count("fp32_lanes_per_sm", "FP32 lanes per SM", &Gpu::fp32LanesPerSm, 1, 4096),
        count("schedulers_per_sm", "Warp schedulers per SM", &Gpu::schedulersPerSm, 1, 16),
        count("l1_latency_cycles", "L1 latency", &Gpu::l1LatencyCycles, 1, 100'000, " cycles"),
        ifGiven(
            count("l2_latency_cycles", "L2 latency", &Gpu::l2LatencyCycles, 0, 100'000, " cycles")),
        count("dram_latency_cycles", "DRAM latency", &Gpu::dramLatencyCycles, 1, 100'000,
              " cycles"),
        ifGiven(choice("profilers", "Profilers", &Gpu::profilers,
                       {"nvprof", "both", "nsight_compute"})),
    };
}

std::vector<FigureSpec> limitFigures() {
    return {
        count("max_warps_per_sm", "Warps per SM", &Gpu::maxWarpsPerSm, 1, kMaxWarpsPerSm),
        count("max_blocks_per_sm", "Blocks per SM", &Gpu::maxBlocksPerSm, 1, kMaxWarpsPerSm),
        count("max_threads_per_block", "Threads per block", &Gpu::maxThreadsPerBlock, 32, 1024),
        count("max_grid_x", "Longest grid in x", &Gpu::maxGridX, 1, kLargestGrid),
        count("max_grid_z", "Longest grid in z", &Gpu::maxGridZ, 1, 65535),
        count("registers_per_sm", "Registers per SM", &Gpu::registersPerSm, 1024, kMb),
        ifGiven(count("max_registers_per_block", "Registers per block", &Gpu::maxRegistersPerBlock,
                      1024, kMb)),
        count("max_registers_per_thread", "Registers per thread", &Gpu::maxRegistersPerThread, 1,
              1024),
        count("register_partitions", "Register file partitions", &Gpu::registerPartitions, 1, 16),
        count("register_unit", "Register allocation unit", &Gpu::registerUnit, 1, 4096),
        bytes("max_local_bytes", "Local memory per thread", &Gpu::maxLocalBytes, 0, 16 * kMb),
    };
}

std::vector<FigureSpec> sharedMemoryFigures() {
    return {
        figure("shared_kb", "Shared memory per SM", &Gpu::sharedKbChoices, FigureKind::KilobyteList,
               0, 4096),
        ifGiven(figure("unified_kb", "L1 and shared memory together", &Gpu::unifiedKb,
                       FigureKind::Kilobytes, 0, 4096)),
        ifGiven(figure("separate_l1_kb", "L1 apart from shared memory", &Gpu::separateL1Kb,
                       FigureKind::Kilobytes, 0, 4096)),
        ifGiven(choice("default_split", "Default L1/shared split", &Gpu::defaultSplit,
                       {"most_shared", "keep_occupancy"})),
        ifGiven(figure("spare_shared_kb", "Largest carve-out with room to spare",
                       &Gpu::spareSharedKb, FigureKind::Kilobytes, 0, 4096)),
        bytes("max_static_shared_bytes", "Static shared memory per block",
              &Gpu::maxStaticSharedBytes, 0, 4 * kMb),
        bytes("max_shared_bytes_per_block", "Shared memory per block", &Gpu::maxSharedBytesPerBlock,
              0, 4 * kMb),
        ifGiven(bytes("reserved_shared_bytes", "Shared memory reserved per block",
                      &Gpu::reservedSharedBytes, 0, 64 * kKb)),
        bytes("shared_unit_bytes", "Shared allocation unit", &Gpu::sharedUnitBytes, 1, 64 * kKb),
        choice("bank_rule", "Bank rule", &Gpu::banks, {"tesla", "fermi", "kepler", "modern"}),
        count("bank_count", "Banks", &Gpu::bankCount, 4, 32),
    };
}

std::vector<FigureSpec> cacheFigures() {
    const std::vector<std::string_view> setIndexes{"modulo", "hashed", "prime", "paged"};
    return {
        choice("coalescing", "Coalescing rule", &Gpu::coalescing,
               {"strict_half_warp", "half_warp_segments", "lines_with_replays", "sectors"}),
        ifGiven(bytes("widest_global_access_bytes", "Widest global access",
                      &Gpu::widestGlobalAccessBytes, 16, 32)),
        choice("global_caching", "L1 caches global loads", &Gpu::globalCaching,
               {"never", "on_request", "by_default"}),
        ifGiven(choice("global_stores", "Global stores at L1", &Gpu::globalStores,
                       {"invalidate", "allocate"})),
        choice("local_caching", "L1 caches local memory", &Gpu::localCaching,
               {"never", "write_back", "write_through"}),
        ifGiven(count("l1_sets", "L1 sets", &Gpu::l1Sets, 0, 4096)),
        ifGiven(count("l1_ways", "L1 ways", &Gpu::l1Ways, 0, 4096)),
        ifGiven(bytes("l1_reserved_bytes", "L1 that holds no lines", &Gpu::l1ReservedBytes, 0,
                      4 * kMb)),
        ifGiven(flag("l1_reads_written_bytes", "Partly written sectors hit in L1",
                     &Gpu::l1ReadsWrittenBytes)),
        ifGiven(
            flag("bypass_drops_line", "A bypassing load drops its L1 line", &Gpu::bypassDropsLine)),
        ifGiven(choice("set_index", "Set index in an SM", &Gpu::setIndex, setIndexes)),
        ifGiven(choice("read_only_path", "Read-only loads are cached in", &Gpu::readOnlyPath,
                       {"none", "own_cache", "l1"})),
        ifGiven(
            bytes("read_only_bytes", "Read-only cache per scheduler", &Gpu::readOnlyBytes, 0, kMb)),
        bytes("constant_cache_bytes", "Constant cache", &Gpu::constantCacheBytes, 128, kMb),
        bytes("l2_bytes", "L2 size", &Gpu::l2Bytes, 0, 512 * kMb),
        ifGiven(bytes("l2_usable_bytes", "L2 that holds distinct data", &Gpu::l2UsableBytes, 0,
                      512 * kMb)),
        ifGiven(count("l2_ways", "L2 ways", &Gpu::l2Ways, 1, 4096)),
        ifGiven(choice("l2_set_index", "Set index in L2", &Gpu::l2SetIndex, setIndexes)),
        ifGiven(count("l2_partial_lines", "Partly written lines that L2 keeps",
                      &Gpu::l2PartialLines, 0, 4 * kMb)),
        ifGiven(bytes("dram_fetch_bytes", "DRAM read unit", &Gpu::dramFetchBytes, 32, 128)),
    };
}

std::vector<FigureSpec> borrowedIfAbsent(std::vector<FigureSpec> specs) {
    for (FigureSpec& spec : specs)
        spec.ifAbsent = FigureSpec::IfAbsent::Borrow;
    return specs;
}

FigureSpec cycles(const char* key, const char* label, int Gpu::*member) {
    return count(key, label, member, 0, 100'000, " cycles");
}

std::vector<FigureSpec> roundFigures() {
    return borrowedIfAbsent({
        // No fewer than one batch of the pipeline's lines may send to L2.
        count("l2_lines_per_turn", "Lines sent to L2 in an SM's turn", &OrderLimits::l2LinesPerTurn,
              128, 65536),
        count("scattered_lines", "Lines of a scattered request", &OrderLimits::scatteredLines, 1,
              1024),
        count("crowded_warps", "Ready warps of a crowded SM", &OrderLimits::crowdedWarps, 0,
              kMaxWarpsPerSm),
        count("longest_burst", "Scattered requests in a row", &OrderLimits::longestBurst, 1, 1024),
    });
}

std::vector<FigureSpec> pipeFigures() {
    return borrowedIfAbsent({
        count("integer_lanes_per_sm", "Integer lanes per SM", &Gpu::integerLanesPerSm, 1, 4096),
        count("fp64_lanes_per_sm", "FP64 lanes per SM", &Gpu::fp64LanesPerSm, 1, 4096),
        count("special_lanes_per_sm", "Special function lanes per SM", &Gpu::specialLanesPerSm, 1,
              4096),
        count("tensor_flops_per_sm_cycle", "Tensor FLOP per SM and cycle",
              &Gpu::tensorFlopsPerSmCycle, 0, kMb),
        ratio("warp_product_speed", "Share of that which mma reaches", &Gpu::warpProductSpeed, 0.01,
              1),
        cycles("arithmetic_latency_cycles", "Arithmetic latency", &Gpu::arithmeticLatencyCycles),
        cycles("fp64_latency_cycles", "FP64 latency", &Gpu::fp64LatencyCycles),
        cycles("special_latency_cycles", "Special function latency", &Gpu::specialLatencyCycles),
        cycles("tensor_latency_cycles", "Tensor core latency", &Gpu::tensorLatencyCycles),
        cycles("branch_cycles", "A taken branch", &Gpu::branchCycles),
        cycles("barrier_latency_cycles", "Barrier latency", &Gpu::barrierLatencyCycles),
        cycles("barrier_cycles_per_warp", "A warp's turn at a barrier", &Gpu::barrierCyclesPerWarp),
    });
}

std::vector<FigureSpec> memoryTimeFigures() {
    return borrowedIfAbsent({
        count("memory_queue_depth", "Accesses that a scheduler can queue", &Gpu::memoryQueueDepth,
              1, 64),
        cycles("shared_latency_cycles", "Shared memory latency", &Gpu::sharedLatencyCycles),
        cycles("texture_latency_cycles", "Texture latency", &Gpu::textureLatencyCycles),
        cycles("cluster_latency_cycles", "Latency to another block", &Gpu::clusterLatencyCycles),
        ratio("sectors_into_sm_per_cycle", "Sectors into an SM per cycle",
              &Gpu::sectorsIntoSmPerCycle, 0.01, 64),
        ratio("sectors_out_of_sm_per_cycle", "Sectors out of an SM per cycle",
              &Gpu::sectorsOutOfSmPerCycle, 0.01, 64),
        count("sectors_in_flight_per_sm", "Sectors in flight per SM", &Gpu::sectorsInFlightPerSm, 1,
              65536),
        count("joining_store_lines", "Lines of a store that the next can join",
              &Gpu::joiningStoreLines, 1, 32),
        bytes("operand_cache_bytes", "A scheduler's cache of constant operands",
              &Gpu::operandCacheBytes, 64, 8 * kKb),
        bytes("constant_load_cache_bytes", "First cache of other constants",
              &Gpu::constantLoadCacheBytes, 64, 8 * kKb),
        cycles("constant_miss_cycles", "What a miss in those caches adds",
               &Gpu::constantMissCycles),
        cycles("operand_fill_cycles", "Time between an SM's misses of operands",
               &Gpu::operandFillCycles),
        count("l2_sectors_per_cycle", "Sectors that L2 reads in a cycle", &Gpu::l2SectorsPerCycle,
              1, 65536),
        ratio("l2_local_write_cost", "Cost of writing local memory to L2", &Gpu::l2LocalWriteCost,
              0.01, 64),
        cycles("atomic_extra_cycles", "What an atomic adds to L2's latency",
               &Gpu::atomicExtraCycles),
        ratio("float_atomic_cycles", "Cycles between float atomics on one word",
              &Gpu::floatAtomicCycles, 0.01, 1000),
        count("dram_channel_gb_per_second", "Bandwidth of a DRAM channel",
              &Gpu::dramChannelGbPerSecond, 1, 1'000'000, " GB/s"),
        count("dram_banks", "Banks of a DRAM channel", &Gpu::dramBanks, 1, 64),
        bytes("dram_row_bytes", "DRAM row", &Gpu::dramRowBytes, 128, 64 * kKb),
        bytes("dram_row_miss_bytes", "Opening a row costs as much as", &Gpu::dramRowMissBytes, 0,
              64 * kKb),
        ratio("dram_efficiency", "Share of DRAM bandwidth reached", &Gpu::dramEfficiency, 0.01, 1),
        ratio("dram_mixed_efficiency", "The same with as many writes as reads",
              &Gpu::dramMixedEfficiency, 0.01, 1),
        ratio("dram_latency_spread", "Share of DRAM latency that varies", &Gpu::dramLatencySpread,
              0, 1),
        ratio("dram_latency_growth", "Share added at half the bandwidth", &Gpu::dramLatencyGrowth,
              0, 4),
        count("launch_nanoseconds", "Time of an empty launch", &Gpu::launchNanoseconds, 1,
              1'000'000, " ns"),
        ratio("block_start_cycles", "Cycles from one block's start to the next",
              &Gpu::blockStartCycles, 0, 100'000),
        cycles("block_turnaround_cycles", "From a block's end to its successor",
               &Gpu::blockTurnaroundCycles),
    });
}

} // namespace

std::span<const FigureSpec> figureSpecs() {
    static const std::vector<FigureSpec> specs = [] {
        std::vector<FigureSpec> all;
        for (const auto group : {boardFigures, limitFigures, sharedMemoryFigures, cacheFigures,
                                 roundFigures, pipeFigures, memoryTimeFigures})
            std::ranges::move(group(), std::back_inserter(all));
        return all;
    }();
    return specs;
}

} // namespace warpscope
