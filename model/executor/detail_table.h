#pragma once

#include "model/executor/warp_value.h"
#include "model/memory/request_detail.h"

#include <unordered_map>

namespace warpscope::ir {

/// Keeps each request detail once, with a copy of the lanes' pattern. The copy's address then
/// stands for both, so the caches' fast path remembers a box or a copy as it does any other
/// request.
class DetailTable {
public:
    struct Entry {
        const LanePattern* original = nullptr;
        LanePattern pattern;
        std::shared_ptr<const RequestDetail> detail;
    };

    /// What decides the detail of a cp.async, and is much quicker to compare.
    struct CopyKey {
        const LanePattern* own = nullptr;
        const LanePattern* other = nullptr;
        std::uint32_t step = 0;
        std::uint32_t phase = 0; ///< Of the other end, within its line.
        LaneMask reading = 0;

        bool operator==(const CopyKey&) const = default;
    };

    /// Where the entry of such a copy is remembered. It is null if that is not known.
    const Entry*& entryOfCopy(const CopyKey& key);

    /// Gives the request its detail. Returns its entry, unless the lanes follow no pattern or the
    /// table is full.
    const Entry* attach(const RequestDetail& detail, WarpRequest& out);
    static void attach(const Entry& entry, WarpRequest& out) {
        out.pattern = &entry.pattern;
        out.request.detail = entry.detail;
    }

private:
    std::unordered_multimap<std::uint64_t, Entry> entries_;
    /// A hash table, in which a newcomer replaces.
    std::vector<std::pair<CopyKey, const Entry*>> copies_;
};

} // namespace warpscope::ir
