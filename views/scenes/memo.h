#pragma once

// What scenes derive from a recording, and keep between frames.

#include "views/scenes/array_heat.h"
#include "views/scenes/scene.h"

namespace warpscope {
namespace scenes {

/// Neighbouring ways of L2, drawn as one cell.
struct L2Tile {
    CachedLine sample;       ///< One of its more recent lines.
    std::uint32_t lines = 0; ///< Estimated, in a large tile.
};

struct L2Map {
    std::tuple<RequestIndex, std::uint64_t, std::uint64_t, int> subject{0, 0, 0, 0};
    std::vector<L2Tile> tiles;
};

} // namespace scenes

struct SceneMemo::Contents {
    std::weak_ptr<const Recording> recording;
    scenes::ArrayHeat heat;
    scenes::L2Map l2;
    /// For an input that brings no history of its own.
    std::optional<WarpHistory> warps;
    std::optional<Playhead> warpsPlayhead;
};

} // namespace warpscope
