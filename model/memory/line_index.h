#pragma once

#include "model/base/speed_hints.h"

#include <cstdint>
#include <vector>

namespace warpscope {

/// Fibonacci hashing: the high bits of the result depend on all of the value's.
constexpr std::uint64_t scrambled(std::uint64_t value) {
    return value * 0x9E3779B97F4A7C15ULL;
}

/// Finds numbered entries by line address. It is a chained hash table in two flat arrays, so that
/// it never allocates per line and copies quickly. The entries themselves hold the addresses.
class LineIndex {
public:
    static constexpr std::uint32_t kNone = ~std::uint32_t{0};

    /// Forgets everything, and makes room for entries numbered below `capacity`.
    void reset(std::size_t capacity);
    std::size_t capacity() const { return next_.size(); }
    std::size_t storageBytes() const { return (heads_.size() + next_.size()) * sizeof(kNone); }

    template <typename Entries>
    std::uint32_t find(std::uint64_t address, const Entries& entries) const {
        std::uint32_t entry = heads_.empty() ? kNone : heads_[bucketOf(address)];
        while (entry != kNone && entries[entry].address != address)
            entry = next_[entry];
        return entry;
    }

    void prefetchFor(std::uint64_t address) const {
        if (!heads_.empty())
            prefetch(heads_[bucketOf(address)]);
    }

    void insert(std::uint64_t address, std::uint32_t entry) {
        std::uint32_t& head = heads_[bucketOf(address)];
        next_[entry] = head;
        head = entry;
    }

    void erase(std::uint64_t address, std::uint32_t entry) {
        std::uint32_t* link = &heads_[bucketOf(address)];
        while (*link != entry)
            link = &next_[*link];
        *link = next_[entry];
    }

    /// Lists what a copy in a web worker needs: see app/crossing.
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(heads_, next_, shift_);
    }

private:
    std::size_t bucketOf(std::uint64_t address) const { return scrambled(address >> 7) >> shift_; }

    std::vector<std::uint32_t> heads_;
    std::vector<std::uint32_t> next_;
    int shift_ = 63;
};

/// Moves a node of a ring, whose `older` links lead from the newest node round to it again, to be
/// just older than `anchor`.
template <typename Node, typename Number>
void relinkAfter(Node* ring, Number node, Number anchor) {
    ring[ring[node].newer].older = ring[node].older;
    ring[ring[node].older].newer = ring[node].newer;
    ring[node].newer = anchor;
    ring[node].older = ring[anchor].older;
    ring[ring[anchor].older].newer = node;
    ring[anchor].older = node;
}

/// The oldest node precedes the newest, so promoting it only turns the ring.
template <typename Node, typename Number>
void makeNewest(Node* ring, Number node, Number& newest) {
    const Number oldest = ring[newest].newer;
    if (node != newest && node != oldest)
        relinkAfter(ring, node, oldest);
    newest = node;
}

} // namespace warpscope
