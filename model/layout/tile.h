#pragma once

// A tile, and the ways to arrange it in memory. A cell is one member of one element. Cells are
// numbered row by row, whatever the arrangement.

#include "model/layout/algebra.h"
#include "model/memory/request.h"

#include <string>

namespace warpscope::layout {

inline constexpr int kMostCells = 1 << 17;
inline constexpr int kMostMembers = 16;

struct CellType {
    const char* name;
    int bytes;
};
inline constexpr std::array kCellTypes{CellType{"char", 1}, CellType{"__half", 2},
                                       CellType{"float", 4}, CellType{"double", 8},
                                       CellType{"float4", 16}};
/// The name of the one of kCellTypes that has this size.
const char* typeOfSize(int bytes);

struct Tile {
    std::string name = "tile";
    Space space = Space::Shared;
    std::string type = "float"; ///< Of a cell.
    int cellBytes = 4;
    int rows = 32;
    int columns = 32;
    int members = 1;        ///< With more than one, an element is a struct.
    std::uint64_t base = 0; ///< Its address.

    int cellsInRow() const { return columns * members; }
    int cells() const { return rows * cellsInRow(); }
    bool operator==(const Tile&) const = default;
};

/// Each kind reads only its own fields, so the others keep their values for when it changes back.
struct Arrangement {
    enum class Kind { RowMajor, ColumnMajor, Xor, Swizzle, Tma, Cute };

    Kind kind = Kind::RowMajor;
    int padding = 0;          ///< Elements after each row or column. Also under a Swizzle.
    int xorChunk = 1;         ///< Elements that stay together. These three are powers of two.
    int xorPatterns = 32;     ///< Different orders of a row's chunks.
    int xorRowsAlike = 1;     ///< Neighbouring rows that share an order.
    Swizzle swizzle{3, 2, 3}; ///< Of the row-major offset.
    int tmaBytes = 128;       ///< 32, 64 or 128
    std::string cute = "(8,8):(8,1)";
    bool structOfArrays = false;

    bool operator==(const Arrangement&) const = default;
};

/// Where each element lies. Throws InputError if the arrangement does not suit the tile.
Placement placementOf(const Tile& tile, const Arrangement& arrangement);
/// The elements from one row to the next, or one column for ColumnMajor. Zero if there is none.
int pitchOf(const Tile& tile, const Arrangement& arrangement);
/// "Row-major, padded to 33"
std::string titleOf(const Tile& tile, const Arrangement& arrangement);

/// A tile as it lies in memory.
struct PlacedTile {
    Placement placement;
    std::vector<std::uint32_t> offsets; ///< Of each cell, in cells.
    std::int64_t storedElements = 0;    ///< With the padding.
    std::uint64_t bytes = 0;
};

/// Throws InputError, also if two cells would share a place.
PlacedTile place(const Tile& tile, const Arrangement& arrangement);

} // namespace warpscope::layout
