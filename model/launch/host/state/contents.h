#pragma once

// What host code has put into a stretch of memory. It is kept as formulas where loops filled it, so
// that a buffer of any size costs nothing until a run needs its values.

#include "model/launch/host/state/value.h"

namespace warpscope::source::host {

/// One of the nested loops that fill a piece.
struct Axis {
    std::uint64_t counter = 0;
    std::int64_t count = 0;
    bool descends = false; ///< The addresses fall as the counter rises.
};

/// Elements at `origin`, `origin + stride` and so on, of which the bytes from `from` to `to` count.
struct Piece {
    std::int64_t origin = 0;
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t stride = 1;
    ir::Type type = ir::Type::U8;
    /// An element is this formula over the axes, or else the next byte of the image, or else
    /// `bits`.
    const Term* term = nullptr;
    std::vector<Axis> axes; ///< The one that varies fastest first.
    std::shared_ptr<std::vector<std::byte>> image;
    std::uint64_t bits = 0;

    bool isDense() const { return stride == ir::bytesOf(type); }
};

struct Contents {
    std::vector<Piece> pieces;    ///< Later ones lie over earlier ones.
    bool isBlankElsewhere = true; ///< Nothing else was ever written, as opposed to unknown values.
    const Token* place = nullptr; ///< Where the latest values were given.

    /// Adds what `source` has from `from` to `to`, moved by `shift`.
    void add(const Contents& source, std::int64_t from, std::int64_t to, std::int64_t shift);
    void addNumber(std::int64_t offset, ir::Type type, std::uint64_t bits);
    bool covers(std::int64_t from, std::int64_t to) const;
    HostValue numberAt(std::int64_t offset, ir::Type type) const;
    /// Whether elements may differ from each other.
    bool varies() const;
};

} // namespace warpscope::source::host
