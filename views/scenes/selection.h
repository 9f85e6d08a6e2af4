#pragma once

#include "model/memory/request.h"

namespace warpscope {

/// Bytes of one space. Local addresses are interleaved, as the caches see them.
struct ByteRange {
    Space space = Space::Global;
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;

    bool overlaps(const ByteRange& other) const {
        return space == other.space &&
               (address - other.address < other.bytes || other.address - address < bytes);
    }
    bool operator==(const ByteRange&) const = default;
};

/// An access: indexes Report::launches and that launch's sites.
struct SiteRef {
    std::uint32_t launch = 0;
    std::uint32_t site = 0;

    bool operator==(const SiteRef&) const = default;
};

/// What the user points at. Every view lights up its own part of it.
struct Selection {
    LaneMask lanes = 0; ///< Of the request in view.
    std::optional<ByteRange> memory;
    std::optional<int> bank;
    std::optional<Issuer> warp;
    std::optional<SiteRef> site;

    bool empty() const { return *this == Selection{}; }
    bool operator==(const Selection&) const = default;
};

} // namespace warpscope
