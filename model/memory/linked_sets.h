#pragma once

// Tags for a cache of any number of ways: a hash table finds a line, and each set's ways form a
// ring from the newest to the oldest. See tag_store.h.

#include "model/memory/tag_store.h"

namespace warpscope {

class LinkedSets {
public:
    explicit LinkedSets(const CacheShape& shape) : shape_(shape) {}

    TagSlot find(std::uint64_t address);
    TagSlot claim(std::uint64_t address, bool evictFirst);
    void release(std::uint64_t address);
    StoredLine lineAt(std::uint32_t set, int way) const;

    std::size_t lineCount() const { return lines_.size(); }
    std::size_t storageBytes() const;

private:
    struct Line {
        std::uint64_t address = kNoLine;
        LineState state;
        std::uint16_t newer = 0;
        std::uint16_t older = 0;
        bool lasting = false; ///< Neither empty nor evict-first.
    };

    struct Set {
        std::uint32_t firstLine = LineIndex::kNone;
        std::uint16_t newest = 0;
    };

    Set& setFor(std::uint64_t address);
    void allocate(Set& set);
    void promote(Set& set, std::uint32_t number);
    void demoteNewest(Set& set, bool pastEvictFirst);

    CacheShape shape_;
    std::vector<Set> sets_;
    std::vector<Line> lines_;
    LineIndex index_;
};

} // namespace warpscope
