#pragma once

// What scenes derive from a recording, and keep between frames.

#include "views/scenes/scene.h"

#include <unordered_map>

namespace warpscope {
namespace scenes {

/// What the recent requests did to each element of one array.
class ArrayHeat {
public:
    struct Element {
        float touches = 0;
        float hitRates = 0; ///< Summed over its touches, each with its request's rate.
        float wastes = 0;
    };

    /// Brings it up to a step. Of a local array it counts that step's warp, and of a shared one its
    /// block. A local array has an element for each index and lane.
    void update(const Run& run, const Step& step, const ArrayInfo& array);
    const Element* find(std::uint64_t element) const;
    float mostTouches() const { return mostTouches_; }
    /// The first request that counts.
    RequestIndex first() const { return first_; }

private:
    static constexpr std::uint64_t kChunk = 8;

    void add(const RecordedRequest& record, const Request& request, const ArrayInfo& array);

    std::tuple<Space, std::uint64_t, std::uint64_t, std::uint32_t, Issuer> subject_;
    RequestIndex first_ = 0;
    RequestIndex end_ = 0;
    float mostTouches_ = 0;
    std::unordered_map<std::uint64_t, std::array<Element, kChunk>> chunks_;
};

/// Neighbouring ways of L2, drawn as one cell.
struct L2Tile {
    CachedLine sample;       ///< One of its more recent lines.
    std::uint32_t lines = 0; ///< Estimated, in a large tile.
};

struct L2Map {
    std::tuple<RequestIndex, std::uint64_t, std::uint64_t, int> subject{0, 0, 0, 0};
    std::vector<L2Tile> tiles;
};

/// The requests of one SM in one launch.
struct SmHistory {
    std::vector<RequestIndex> requests;
    int residentWarps = 0;
};

/// A launch's recorded requests, sorted by SM.
class LaunchHistory {
public:
    const SmHistory& of(const Recording& recording, std::uint32_t launch, int sm);

private:
    std::optional<std::uint32_t> launch_;
    std::vector<SmHistory> sms_;
};

/// Who had fetched the lines that a request hit or evicted in L1.
struct LineLinks {
    std::vector<RequestIndex> hits;
    std::vector<RequestIndex> evictions;
};

/// Finds the links of the requests shortly before a step, by replaying them.
class LinkFinder {
public:
    /// How far back it looks, which keeps a jump quick.
    static constexpr RequestIndex kReach = 2048;

    const LineLinks& of(const Run& run, const Step& step, RequestIndex index);

private:
    std::unordered_map<RequestIndex, LineLinks> links_;
    std::unique_ptr<Playhead> playhead_;
};

} // namespace scenes

struct SceneMemo::Contents {
    std::weak_ptr<const Recording> recording;
    scenes::ArrayHeat heat;
    scenes::L2Map l2;
    scenes::LaunchHistory launch;
    scenes::LinkFinder links;
};

} // namespace warpscope
