#pragma once

#include "model/memory/line_index.h"
#include "model/memory/outcome.h"

namespace warpscope {

/// Remembers the lines that one cache has held, to say why they miss.
///
/// A miss is a set conflict if a fully associative cache of the same size would have hit, so the
/// lines are kept in order of use, and the newest that would fill the cache are marked. Lines
/// unused for several cachefuls are forgotten, and count as first touches again.
class LineHistory {
public:
    struct Entry {
        std::uint64_t address = 0;
        std::uint32_t newer = 0;
        std::uint32_t older = 0;
        std::uint32_t launch = 0;
        SectorMask everHeld = 0;
        MissCause dropped = MissCause::None;     ///< If it was removed rather than evicted.
        MissCause cause = MissCause::FirstTouch; ///< Why it last had to be brought in.
        bool wouldFit = false;
    };

    /// The cache has been emptied, and may have a new size.
    void restart(std::size_t cacheLines);

    /// Notes a use. If the cache lacked the line, also works out why.
    Entry& use(std::uint64_t address, bool wasPresent);
    void prefetchFor(std::uint64_t address) const { index_.prefetchFor(address); }
    void noteDrop(std::uint64_t address, MissCause cause);

    std::size_t storageBytes() const;

    /// Lists what a copy in a web worker needs: see app/crossing.
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(entries_, index_, newest_, lastFitting_, fittingCount_, cacheLines_, launch_);
    }

private:
    std::uint32_t add(std::uint64_t address);
    void markNewest(std::uint32_t number);
    MissCause whyAbsent(const Entry& entry) const;

    std::vector<Entry> entries_;
    LineIndex index_;
    std::uint32_t newest_ = 0;
    std::uint32_t lastFitting_ = 0;
    std::size_t fittingCount_ = 0;
    std::size_t cacheLines_ = 1;
    std::uint32_t launch_ = 0;
};

} // namespace warpscope
