#pragma once

// A tile that is described without code: its shape, its arrangement, and how one warp walks over
// it to write it and to read it.

#include "model/layout/study.h"

namespace warpscope::layout {

inline constexpr int kLongestSide = 256;
inline constexpr int kMostDesignedCells = 1 << 15;
inline constexpr int kMostSteps = 1024;

struct Walk {
    enum class Kind { Rows, Columns, Ldmatrix, Expression };

    Kind kind = Kind::Rows;
    int bytes = 0; ///< The width of a lane's access. Less than a cell means one cell.
    /// For an Expression: where `lane` is at step `i`. A lane outside the tile is idle.
    std::string row = "lane / 4 + 8 * i";
    std::string column = "lane % 4";
    int steps = 4;

    bool operator==(const Walk&) const = default;
};

struct Design {
    Tile tile;
    Arrangement arrangement;
    Walk write;
    Walk read{Walk::Kind::Columns};

    bool operator==(const Design&) const = default;
};

/// The same walk as an Expression, with its true width. Throws InputError.
Walk spelledOut(const Tile& tile, const Walk& walk);

/// Its accesses are the write and the read. Throws InputError.
std::shared_ptr<const Bench> benchOf(const Design& design, const Machine& machine);

} // namespace warpscope::layout
