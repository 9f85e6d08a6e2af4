#pragma once

#include "model/program/race_checker.h"
#include "model/program/specialise.h"
#include "model/program/warp.h"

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
    bool access(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker, WarpRequest& out) {
        if (step.site != kNoSite && !requestByPattern(step, warp, worker, out) &&
            !requestByLane(step, warp, worker, out))
            return false;
        if (races_ && step.site != kNoSite && out.request.space == Space::Shared)
            checkRaces(warp, out);
        if (warp.servedLanes == 0 && step.hasValues)
            moveValues(step, warp, worker);
        if (step.site != kNoSite) {
            ++warp.requests;
            warp.lastRequestStep = warp.step;
            warp.lastRequestLanes = warp.active;
        }
        warp.step += warp.servedLanes == 0 ? 1 : 0;
        return step.site != kNoSite;
    }

private:
    /// ldmatrix and stmatrix take a row from eight lanes per matrix.
    static LaneMask addressingLanes(const CodeStep& step, const Warp& warp) {
        if (step.operation.opcode < Opcode::LoadMatrix)
            return warp.active;
        return warp.active &
               static_cast<LaneMask>((std::uint64_t{1} << 8 * (step.operation.mode / 2)) - 1);
    }

    void describe(const CodeStep& step, std::size_t array, LaneMask lanes, Request& request) {
        const Site& site = context_.code.sites[step.site];
        const LaunchContext::Window& window = context_.windows[array];
        request.site = context_.reportedSite(step.site, array);
        request.space = window.space;
        request.op = context_.opOf(site, window.space);
        request.cacheOp = context_.cacheOpOf(site, window);
        request.bytes = static_cast<std::uint8_t>(site.bytes);
        request.mask = lanes;
    }

    /// The usual case: all 32 lanes are aligned and inside one array, which the pattern's range
    /// shows.
    bool requestByPattern(const CodeStep& step, const Warp& warp, LaunchContext::Worker& worker,
                          WarpRequest& out) {
        const auto [pointer, pattern] = warp.value(step.operands[0]);
        const std::uint64_t array = arrayOf(pointer);
        const LaneMask lanes = addressingLanes(step, warp);
        if (pattern == nullptr || array >= context_.windows.size() || lanes == 0)
            return false;
        const LaunchContext::Window& window = context_.windows[array];
        const std::uint64_t bytes = context_.code.sites[step.site].bytes;
        const std::uint64_t offset = pointer - pointerTo(static_cast<ArrayId>(array));
        const std::uint64_t end = offset + pattern->highest + bytes;
        if (static_cast<std::int64_t>(offset) + pattern->lowest < 0 || end > window.bytes ||
            (((window.base + offset) | pattern->offsetBits) & (bytes - 1)) != 0)
            return false;
        if (end > worker.reachedBytes[array]) {
            if (lanes != kAllLanes) // Idle lanes reach nothing.
                return false;
            worker.reachedBytes[array] = end;
        }
        describe(step, array, lanes, out.request);
        out.pattern = pattern;
        out.base = window.base + offset;
        return true;
    }

    bool requestByLane(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                       WarpRequest& out);
    [[noreturn]] void failAccess(const Warp& warp, int lane, std::uint64_t pointer) const;
    void warnOutOfBounds(const Warp& warp, int lane, std::uint64_t pointer) const;
    void warn(Finding::Kind kind, std::uint32_t step, int warp, std::uint64_t ordinal,
              const std::function<std::string()>& describe) const;
    void checkRaces(const Warp& warp, WarpRequest& out);
    std::string nameSharedElement(std::uint64_t address) const;

    // In block_values.cpp.
    void moveValues(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker);
    void runAtomic(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                   const Lanes& pointers);
    std::uint64_t read(Warp& warp, LaunchContext::Worker& worker, int lane, std::uint64_t pointer,
                       int bytes);
    void write(Warp& warp, LaunchContext::Worker& worker, int lane, std::uint64_t pointer,
               int bytes, std::uint64_t bits);
    std::optional<std::size_t> arrayHolding(std::uint64_t pointer, int bytes) const;
    std::byte* blockBytes(Warp& warp, int lane, std::size_t array, std::uint64_t pointer);

    LaunchContext& context_;
    std::uint64_t block_ = 0;
    std::uint32_t barriersPassed_ = 0;
    std::vector<std::byte> sharedValues_;
    std::uint64_t spentBytes_ = 0;
    std::optional<std::size_t> ungivenArray_; ///< That the current load read.
    std::unique_ptr<RaceChecker> races_;
    std::uint64_t raceChecksLeft_ = 0;
    bool wroteShared_ = false;
    std::vector<bool> sharedArraysUsed_; ///< Those of other kernels lie at the same addresses.
};

} // namespace warpscope::ir
