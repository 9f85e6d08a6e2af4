#pragma once

#include "model/executor/warp.h"
#include "model/ir/passes/specialise.h"
#include "model/ir/tensor_map.h"

namespace warpscope::ir {

/// Turns a block's accesses into requests, checks them, and moves the values that the slice kept.
class BlockMemory {
public:
    explicit BlockMemory(LaunchContext& context) : context_(context) {}
    BlockMemory(const BlockMemory&) = delete;
    BlockMemory& operator=(const BlockMemory&) = delete;
    ~BlockMemory() { context_.image.budget.refund(spentBytes_); }

    void startBlock(std::uint64_t block);
    /// At a barrier, and at the block's end.
    void synchronise();

    /// Runs the access at the warp's step, and moves the warp on once all its lanes are served.
    /// Returns whether it made a request.
    bool access(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker, WarpRequest& out);

    /// The same, if it is like the last request of its site, and only the address matters.
    /// Otherwise it does nothing, and returns false. `number` is the warp's step.
    bool accessAsBefore(const CodeStep& step, std::uint32_t number, Warp& warp,
                        LaunchContext::Worker& worker, WarpRequest& out) {
        const LaunchContext::LastAccess& last = worker.lastAccesses[number];
        const auto [pointer, pattern] = warp.value(step.operands[0]);
        const std::uint64_t address = pointer + last.toAddress;
        if (pattern != last.pattern || pointer - last.leastPointer >= last.pointers ||
            (address & last.misalignedBits) != 0 || checksRaces_)
            return false;
        if (pointer + last.toReach > *last.reachedBytes) {
            if (warp.active != kAllLanes && pattern != &kUniform) // Idle lanes reach nothing.
                return false;
            *last.reachedBytes = pointer + last.toReach;
        }
        out.request.site = last.site;
        out.request.space = last.space;
        out.request.op = last.op;
        out.request.cacheOp = last.cacheOp;
        out.request.bytes = last.bytes;
        out.request.mask = warp.active;
        out.pattern = pattern;
        out.base = address;
        worker.arithmetic.extraSteps += last.steps;
        if (step.hasDetail) [[unlikely]]
            addDetail(step, warp, worker, out);
        warp.noteRequest();
        warp.step = number + 1;
        return true;
    }

    /// An address in the shared memory of one block of the cluster.
    struct SharedPlace {
        int rank = 0;
        std::uint32_t address = 0;
    };

    Cluster& cluster() { return *cluster_; }
    SharedMemory& own() { return cluster_->blocks[rank_]; }
    /// False if the block runs apart and every wait is over at once, which changes no request.
    bool waits() const { return waits_; }
    /// Stops the run unless the lane's pointer is to shared memory.
    SharedPlace sharedPlaceOf(const Warp& warp, int lane, std::uint64_t pointer) const;
    PhaseBarrier& phaseBarrierAt(SharedPlace place) {
        return cluster_->blocks[place.rank].phaseBarriers[place.address];
    }
    void requireInitialised(const PhaseBarrier& barrier, const Warp& warp, int lane) const;
    /// These tell the race checker that a warp arrives at a barrier, and that it passes one.
    void release(const Warp& warp, Meeting& meeting);
    void acquire(const Warp& warp, const Meeting& meeting);
    /// Nothing unless the pointer leads to a map of some global array.
    std::optional<TensorMap> tensorMapAt(std::uint64_t pointer,
                                         LaunchContext::Worker& worker) const;

    std::uint64_t changes = 0; ///< Values that stores have changed.

private:
    struct BulkCopy;

    /// ldmatrix and stmatrix take a row from eight lanes per matrix.
    static LaneMask addressingLanes(const CodeStep& step, LaneMask active);

    /// Up to 16 bytes on their way through a copy.
    struct Chunk {
        std::array<std::byte, 16> bytes{};
        Blank blank = Blank::No;
        std::size_t ungivenArray = 0;

        void reduce(AtomicOp operation, Type type, const Chunk& old);
    };

    /// The rank of the block that a pointer leads to. It becomes the pointer to the same place in
    /// the block's own memory.
    int takePeer(std::uint64_t& pointer) const;
    std::string noteOnPeer(std::uint64_t pointer) const;
    void describe(const CodeStep& step, std::size_t array, LaneMask lanes, Request& request,
                  bool remote = false);
    bool requestByPattern(const CodeStep& step, const Warp& warp, LaunchContext::Worker& worker,
                          WarpRequest& out);
    bool requestWithinReach(const CodeStep& step, const Lanes& pointers, LaneMask lanes,
                            const LaunchContext::Worker& worker, Request& request);
    bool requestByLane(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                       WarpRequest& out);
    [[noreturn]] void failAccess(const Warp& warp, int lane, std::uint64_t pointer) const;
    void warnOutOfBounds(const Warp& warp, int lane, std::uint64_t pointer, Op op) const;
    void warn(Finding::Kind kind, const RaceChecker::Touch& place,
              const std::function<std::string()>& describe) const;

    // In block_races.cpp.
    void startRaceChecks();
    /// Returns whether races are still looked for.
    bool spendRaceChecks(std::int64_t requests);
    RaceChecker::Touch touchBy(const Warp& warp, int lane, Op op) const;
    void checkRaces(const Warp& warp, WarpRequest& out);
    /// Warns of the first race of a request, which `raced` remembers.
    void checkBytes(const RaceChecker::Touch& touch, SharedPlace place, std::uint32_t bytes,
                    bool& raced, std::uint32_t unaskedBytes = 0);
    std::string nameSharedElement(std::uint64_t address) const;
    std::string noteOnCheckedBlocks() const;

    // In block_transfers.cpp.
    void addDetail(const CodeStep& step, const Warp& warp, LaunchContext::Worker& worker,
                   WarpRequest& out);
    bool copyInBulk(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                    WarpRequest& out);
    bool cutFromTensor(const Warp& warp, LaunchContext::Worker& worker, BulkCopy& copy);
    void cutFromBytes(const CodeStep& step, const Warp& warp, BulkCopy& copy);
    void placeInShared(const Warp& warp, LaunchContext::Worker& worker, BulkCopy& copy);
    std::uint32_t completeCopy(const Warp& warp, BulkCopy& copy, bool counted);
    void moveBox(const Warp& warp, LaunchContext::Worker& worker, const BulkCopy& copy);
    /// Notes how far the bytes reach into the array, or warns that they leave it.
    void reach(const Warp& warp, int lane, LaunchContext::Worker& worker, std::size_t array,
               std::uint64_t pointer, std::uint64_t bytes, Op op) const;
    bool readOperand(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                     WarpRequest& out);
    [[noreturn]] void failCopy(const Warp& warp, int lane, const std::string& problem) const;

    // In texel_access.cpp.
    bool accessTexels(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                      WarpRequest& out);
    void moveTexels(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                    const std::array<Lanes, kTexelAddressOperands>& operands);

    // In block_values.cpp.
    void warnOfUngivenValues(const Warp& warp) const;
    void moveValues(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker);
    void runAtomic(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                   const Lanes& pointers);
    bool readGiven(const Lanes& pointers, std::uint64_t offsetBytes, int bytes, LaneMask lanes,
                   LaunchContext::Worker& worker, Lanes& values) const;
    std::uint64_t read(Warp& warp, LaunchContext::Worker& worker, int lane, std::uint64_t pointer,
                       int bytes);
    void write(Warp& warp, LaunchContext::Worker& worker, int lane, std::uint64_t pointer,
               int bytes, std::uint64_t bits);
    std::optional<std::size_t> arrayHolding(std::uint64_t pointer, int bytes) const;
    /// The same for a pointer that may lead to another block, as in takePeer().
    inline std::optional<std::size_t> locate(std::uint64_t& pointer, int bytes, int& rank) const;
    std::byte* localBytes(Warp& warp, int lane, std::size_t array, std::uint64_t pointer);
    void copyLanes(const CodeStep& step, const Warp& warp, LaunchContext::Worker& worker);
    void storeUnknowns(const CodeStep& step, const Warp& warp);
    Chunk readChunk(LaunchContext::Worker& worker, std::uint64_t pointer, int bytes) const;
    Chunk readChunk(SharedPlace place, int bytes);
    void writeChunk(LaunchContext::Worker& worker, std::uint64_t pointer, const Chunk& chunk,
                    int bytes);
    void writeChunk(SharedPlace place, const Chunk& chunk, int bytes);
    [[noreturn]] void failOnUnknown(const Warp& warp, std::size_t array) const;

    LaunchContext& context_;
    std::uint64_t block_ = 0;
    int rank_ = 0; ///< In its cluster.
    std::shared_ptr<Cluster> cluster_;
    std::shared_ptr<Cluster> loneCluster_; ///< For the blocks that share theirs with no other slot.
    std::uint64_t spentBytes_ = 0;
    std::optional<std::size_t> ungivenArray_; ///< That the current load read.
    bool waits_ = false;
    bool checksRaces_ = false;
    bool wroteShared_ = false;
};

} // namespace warpscope::ir
