#pragma once

// Every figure of a GPU file: its key, its range and where it goes. Reading, checking and showing
// figures all work from this one table.

#include "model/gpu/gpu.h"

#include <functional>
#include <span>

namespace warpscope {

struct FigureSpec {
    enum class Kind { Count, Bytes, Kilobytes, KilobyteList, Flag, Choice };

    const char* key = "";
    const char* label = "";
    Kind kind = Kind::Count;
    std::uint64_t lowest = 0;
    std::uint64_t highest = 0;
    const char* unit = "";
    std::vector<std::string_view> choices; ///< In the order of the enumeration.
    bool required = true;                  ///< Else it keeps the default of its member.
    /// Takes a number, 0 or 1, the index of a choice, or each element of a list in turn.
    std::function<void(Gpu&, std::uint64_t)> store;
};

std::span<const FigureSpec> figureSpecs();

} // namespace warpscope
