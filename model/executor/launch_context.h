#pragma once

#include "model/base/speed_hints.h"
#include "model/executor/cluster.h"
#include "model/executor/code.h"
#include "model/executor/detail_table.h"
#include "model/executor/memory_image.h"
#include "model/executor/warp_arithmetic.h"

namespace warpscope::ir {

/// The first compute capability whose diverged lanes take turns, so that one may wait for another.
inline constexpr int kFirstWithIndependentLanes = 70;

/// Gives global arrays their addresses, and sets apart the arrays of no stated size in other
/// spaces.
void placeArrays(std::vector<Array>& arrays);

/// A warning from the run, with the request that shows it.
struct Finding {
    enum class Kind {
        OutOfBounds,
        UngivenData,
        Race,
        UnwrittenRead,
        SkippedBarrier,
        SplitBarrier,
        UncountedCopy
    };

    Diagnostic diagnostic;
    std::uint64_t block = 0;
    int warp = 0;
    std::optional<std::uint64_t> ordinal; ///< Among that warp's requests.
    Kind kind = Kind::OutOfBounds;        ///< Set when it is reported.
};

/// Sums over warps, so the same for any number of threads.
struct Effort {
    std::uint64_t steps = 0; ///< That the executor ran.
    std::uint64_t instructions = 0;
    std::uint64_t flops = 0;
    std::uint64_t barriers = 0;
    std::uint64_t finishedWarps = 0;
    std::uint64_t finishedLength = 0; ///< Theirs, as WarpLength counts it.

    static constexpr std::array kFields{&Effort::steps,         &Effort::instructions,
                                        &Effort::flops,         &Effort::barriers,
                                        &Effort::finishedWarps, &Effort::finishedLength};
};

/// A warp, by how many blocks it entered and how many requests it made.
struct WarpLength {
    std::uint64_t length = 0;
    std::uint64_t block = 0;

    /// Of equals the first block's is kept, whichever thread finishes it.
    void keepLonger(const WarpLength& other) {
        if (other.length > length || (other.length == length && other.block < block))
            *this = other;
    }
};

/// What the blocks of one launch share while they run.
class LaunchContext {
public:
    struct Options {
        int workers = 1;
        bool lanesYield = true;
        bool snippet = false;
        bool makesUpUnknowns = false;
        /// Blocks are started in the order of blockInTurn(), and none is left out. Otherwise a
        /// block of a cluster runs as if it never had to wait.
        bool runsWholeClusters = false;
        /// Numbers a site for Request::site when it is first used. Calls never overlap.
        std::function<std::uint32_t(Site)> addSite;
    };

    /// An array as this launch reaches it.
    struct Window {
        Space space = Space::Global;
        CacheOp cacheOp = CacheOp::Default;
        std::uint64_t base = 0;  ///< In the addresses that requests carry.
        std::uint64_t bytes = 0; ///< The bound on offsets.
    };

    /// The last request that one step made by pattern.
    struct LastAccess {
        const Pattern* pattern = nullptr;
        /// The pointers of lane 0 that keep all lanes inside the same array.
        std::uint64_t leastPointer = 0;
        std::uint64_t pointers = 0;
        std::uint64_t toAddress = 0; ///< Added to such a pointer, like the next.
        std::uint64_t toReach = 0;
        std::uint64_t* reachedBytes = nullptr;
        std::uint32_t steps = 0;
        std::uint32_t misalignedBits = 0; ///< Of an address.
        std::uint32_t site = 0;
        Space space = Space::Global;
        Op op = Op::Load;
        CacheOp cacheOp = CacheOp::Default;
        std::uint8_t bytes = 0;
    };

    /// What one thread keeps to itself.
    struct Worker {
        Worker(std::size_t stepCount, MemoryImage& image, std::size_t arrayCount)
            : arithmetic(stepCount), values(image), reachedBytes(arrayCount),
              lastAccesses(stepCount), fetchHints(stepCount) {}

        WarpArithmetic arithmetic;
        MemoryImage::View values;
        Effort effort;
        WarpLength longestWarp;
        std::vector<std::uint64_t> reachedBytes; ///< Per array.
        std::vector<LastAccess> lastAccesses;    ///< Per step, like the next.
        std::vector<std::shared_ptr<const RequestDetail>> fetchHints;
        DetailTable details;
    };

    LaunchContext(const Program& program, const Launch& launch, const Code& code,
                  MemoryImage& image, Options options);

    Worker& worker(int number) { return workers_[number] ? *workers_[number] : addWorker(number); }

    /// The site's number in the launch's report, when it touches this array. `road` is for a
    /// request that has a space of its own, and `bytes` for a box.
    std::uint32_t reportedSite(std::uint32_t site, std::size_t array, Space road = Space::Global,
                               std::uint64_t bytes = 0) {
        // One access may reach both its own block's shared memory and another's.
        std::atomic<std::uint32_t>& number =
            reportedSites_[2 * (site * windows.size() + array) + (road == Space::Cluster ? 1 : 0)];
        const std::uint32_t known = number.load(std::memory_order_acquire);
        return known != 0 ? known - 1 : reportSite(number, site, array, road, bytes);
    }
    /// The smallest of the kernel's arrays that holds this address of shared memory.
    std::optional<std::size_t> sharedArrayAt(std::uint64_t address) const;

    /// The linear index of the block that starts in this turn. A cluster's blocks follow each
    /// other.
    std::uint64_t blockInTurn(std::uint64_t turn) const;
    /// The cluster of the block that starts now, when whole clusters are run.
    std::shared_ptr<Cluster> joinCluster(int rank);

    Op opOf(const Site& site, Space space) const {
        return site.op == Op::Reduce && space != Space::Global && memoryOf(space) == space
                   ? Op::Atomic
                   : site.op;
    }
    CacheOp cacheOpOf(const Site& site, const Window& window) const {
        const bool applies = window.cacheOp != CacheOp::Default && site.cacheOp != CacheOp::Cas &&
                             (window.cacheOp != CacheOp::Nc || site.op == Op::Load);
        return applies ? window.cacheOp : site.cacheOp;
    }

    /// threadIdx along one axis, in one warp of a block.
    WarpValue threadIndex(int warp, int axis) const { return threadIndices_[warp][axis]; }
    WarpValue laneIndex() const { return laneIndex_; }

    /// Counts a finding. Of those with one kind and place, the lowest block's and warp's is
    /// described.
    void report(Finding::Kind kind, Finding finding, const std::function<std::string()>& describe);
    /// The launch's own, and if asked those that only blocks run apart have shown.
    std::vector<Finding> findings(bool alsoApart) const;
    Effort effort() const;
    /// Of those that have finished.
    WarpLength longestWarp() const;
    std::uint64_t reachedBytes(std::size_t array) const;

    /// "thread (3, 1) of block 7"
    std::string nameThread(std::uint64_t block, int thread) const;
    /// "a[12]", or "tile[3][17]" for an array with rows.
    std::string nameElement(std::size_t array, std::int64_t offsetBytes) const;

    const Program& program;
    const Launch& launch;
    const Code& code;
    MemoryImage& image;
    const Options options;
    const Dim3 cluster;          ///< In blocks.
    std::vector<Window> windows; ///< Per array.
    bool runsApart = false;      ///< See ApartFromLaunch.

private:
    friend class ApartFromLaunch;

    Worker& addWorker(int number);
    std::uint32_t reportSite(std::atomic<std::uint32_t>& number, std::uint32_t site,
                             std::size_t array, Space road, std::uint64_t bytes);
    void prepareThreadIndices();

    std::vector<std::unique_ptr<Worker>> workers_;
    std::vector<std::atomic<std::uint32_t>> reportedSites_; ///< One more than the number, or zero.
    std::vector<std::size_t> sharedArrays_; ///< That the kernel names, the smallest first.
    std::shared_ptr<Cluster> latestCluster_;
    PatternTable patterns_;
    std::vector<std::array<WarpValue, 3>> threadIndices_;
    WarpValue laneIndex_;
    std::mutex mutex_;
    using Findings = std::map<std::pair<SourceRange, Finding::Kind>, Finding>;
    Findings findings_;
    Findings findingsApart_;
};

/// While it lives, blocks run apart from the launch, which may run them too. Their effort and
/// findings are not counted with the launch's own, and they are not checked for races.
class ApartFromLaunch {
public:
    explicit ApartFromLaunch(LaunchContext& context);
    ApartFromLaunch(const ApartFromLaunch&) = delete;
    ApartFromLaunch& operator=(const ApartFromLaunch&) = delete;
    ~ApartFromLaunch();

private:
    LaunchContext& context_;
    Effort before_;
    bool wasApart_;
};

} // namespace warpscope::ir
