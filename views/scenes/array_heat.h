#pragma once

#include "views/scenes/array_shape.h"

namespace warpscope::scenes {

/// What the recent requests did to each element in sight. Leaving the others out keeps it a small
/// table, however large the array and however scattered the requests.
class ArrayHeat {
public:
    struct Element {
        float touches = 0;
        float hitRates = 0; ///< Summed over its touches, each with its request's rate.
        float wastes = 0;
    };

    /// Brings it up to a step. Of a local array it counts that step's warp, and of a shared one its
    /// block.
    void update(const Run& run, const Step& step, const ArrayShape& shape, Stretch columns,
                Stretch rows);
    /// Counted from the first column and row in sight.
    const Element& at(std::uint64_t column, std::uint64_t row) const {
        return elements_[row * subject_.columns.count + column];
    }
    float mostTouches() const { return mostTouches_; }
    /// The first request that counts.
    RequestIndex first() const { return first_; }

private:
    /// When any of this changes, counting starts over.
    struct Subject {
        Space space = Space::Global;
        std::uint64_t base = 0;
        std::uint64_t bytes = 0;
        int elementBytes = 0;
        std::uint64_t pitch = 0;
        Stretch columns;
        Stretch rows;
        std::uint32_t launch = 0;
        Issuer owner;
        RequestIndex mark = 0; ///< Where its stretch begins, or for one block's array the step.

        bool perBlock() const { return space == Space::Local || space == Space::Shared; }
        bool operator==(const Subject&) const = default;
    };

    bool counts(const Run& run, const RecordedRequest& record) const;
    RequestIndex startOfOwnRequests(const Run& run, RequestIndex last) const;
    void add(const RecordedRequest& record, const Request& request, const ArrayShape& shape);

    Subject subject_;
    RequestIndex first_ = 0;
    RequestIndex end_ = 0;
    float mostTouches_ = 0;
    std::vector<Element> elements_;
};

} // namespace warpscope::scenes
