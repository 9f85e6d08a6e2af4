#pragma once

// Values for an array that nobody filled, fitted to what the kernel does with them.

#include "model/launch/assume/fit/study.h"

#include <functional>

namespace warpscope::assume {

using Fill = decltype(ir::Array::fill);

/// The values of one member of an array's elements. They depend only on the seed and the index.
struct Pattern {
    enum class Kind {
        Random,     ///< From `low` to `high`.
        Shuffled,   ///< The same, without repeats among that many neighbours.
        Rising,     ///< From zero, by `high` on average. It is ahead by `low` elements.
        Links,      ///< Each is the index of an earlier element. The first is `low`.
        Terminated, ///< Runs of letters, each of which ends in `low`.
        Pointers,   ///< From `low` on, `high` bytes apart.
        OneOf,      ///< Of `choices`.
    };

    Kind kind = Kind::Random;
    double low = 0;
    double high = 0;
    std::vector<double> choices;
    ir::Type type = ir::Type::I32;
    std::uint64_t offsetBytes = 0; ///< Within an element.
};

struct Contents {
    ir::ArrayId array = 0;
    std::uint64_t elementBytes = 4;
    std::vector<Pattern> patterns;
};

/// For the arrays in `open` whose values decide an address or a branch.
std::vector<Contents> chooseContents(const Study& study, const Choice& choice,
                                     const std::set<ir::ArrayId>& open);

Fill fillOf(const Contents& contents, std::string_view arrayName);
/// "random indices from 0 to 1023"
std::string describe(const Contents& contents);

} // namespace warpscope::assume
