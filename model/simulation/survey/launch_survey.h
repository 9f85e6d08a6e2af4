#pragma once

// A census of a launch. The grid is covered with boxes of blocks that do the same, so no block is
// overlooked however rare its kind, and what the requests demand is counted exactly.
//
// Many kernels take a flat grid apart with / and %. Blocks that do the same then lie a whole row or
// matrix apart, so the survey can fold such a grid into rows and planes, where they form boxes.

#include "model/memory/footprint.h"
#include "model/simulation/survey/warp_groups.h"

#include <unordered_map>

namespace warpscope {

struct BlockBox {
    Dim3 corner{0, 0, 0};
    Dim3 sides;
    // Of each of its blocks.
    double steps = 0; ///< That an exact run takes, with the caches.
    double events = 0;
    double duration = 0;
    std::vector<WarpGroup> warpGroups;
};

/// Rounds to a count, and saturates.
std::uint64_t countNear(double value);

class LaunchSurvey {
public:
    LaunchSurvey(ir::LaunchContext& context, const Machine& machine, const Control& control);

    /// Goes on until it is complete or has spent this many steps in all.
    void extendTo(double steps);
    /// Starts afresh on a folding of the grid, if it finds one with far fewer boxes than those so
    /// far. It spends about this many more steps on the search at most.
    bool foldGrid(double steps);
    /// That the boxes lie in. A block has the same linear index in it as in the launch.
    const Dim3& grid() const { return grid_; }
    bool complete() const { return pending_.empty(); }
    /// What it would spend in all, going by the blocks that it has covered.
    double expectedSteps() const;
    double spent() const { return spent_; }

    // Once it is complete.
    const std::vector<BlockBox>& boxes() const { return boxes_; }
    const std::vector<Demand>& demands() const { return demands_; } ///< By site.
    /// Of the whole launch. Its steps include the caches'.
    const BlockWork& work() const { return work_; }
    /// The block before which this share of the launch's steps is done.
    std::uint64_t blockAtShare(double share) const;
    /// The number of each block's box.
    std::vector<std::uint32_t> boxesByBlock() const;
    /// Surveys its corner again, since the requests of all boxes would fill the memory.
    std::vector<RepeatedRequest> requestsOf(const BlockBox& box);

private:
    /// What is the same for requests that differ only by a shift.
    struct Shape {
        std::uint32_t site = 0;
        LaneMask mask = 0;
        ir::Lanes offsets{};
        RequestDetail detail;

        bool operator==(const Shape&) const = default;
    };
    struct HashOfShape {
        std::size_t operator()(const Shape& shape) const {
            return hashOfLanes(shape.offsets) + hashOf(shape.detail) + shape.site +
                   31 * std::size_t{shape.mask};
        }
    };
    struct Cost {
        Demand demand;
        double steps = 0; ///< That the caches take.
        bool scattered = false;
    };
    using CostsByPhase = std::unordered_map<std::uint64_t, Cost>;

    std::optional<BlockSurvey> surveyCorner(const Dim3& grid, const BlockBox& box, double steps);
    /// The boxes of a folded grid for each of those so far, going by a few. It is `most` if it is
    /// no less, or once `untilSpent` steps are spent.
    double boxRatioOf(const Dim3& folded, double most, double untilSpent);
    void add(const Dim3& corner, const BlockSurvey& survey);
    /// Returns the steps of all its repeats, and whether most of them are scattered.
    Cost addDemand(const RepeatedRequest& request);
    double stepsBefore(std::uint64_t block) const;

    ir::LaunchContext& context_;
    const Machine& machine_;
    const Control& control_;
    Dim3 grid_;
    std::optional<BlockSurveyor> surveyor_;
    std::vector<BlockBox> pending_;
    std::vector<BlockBox> boxes_;
    std::vector<Demand> demands_;
    BlockWork work_;
    double blocksCovered_ = 0;
    double spent_ = 0;
    double spentBeforeFolding_ = 0;
    bool hopeless_ = false;
    std::unordered_map<Shape, CostsByPhase, HashOfShape> costs_;
    Footprint footprint_;
};

} // namespace warpscope
