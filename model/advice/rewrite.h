#pragma once

#include "model/advice/code.h"

#include <map>

namespace warpscope::advice {

/// Edits of a Code's text, which keep its spacing and comments.
class Rewrite {
public:
    explicit Rewrite(const Code& code) : code_(code) {}

    void wrap(Span span, std::string before, std::string after);
    void replace(Span span, std::string text);
    void replace(std::size_t token, std::string text) {
        replace({token, token + 1}, std::move(text));
    }
    void append(std::size_t token, std::string text);
    /// Adds to the size between an array's brackets.
    void lengthen(Span extent, std::uint64_t elements);
    /// Puts whole lines above the top-level declaration that holds a token.
    void insertAbove(std::size_t token, std::string lines);

    std::string text() const;
    /// Some of the tokens, with the edits that lie within them.
    std::string textOf(Span span) const;

private:
    std::string editedBetween(std::size_t begin, std::size_t end) const;

    struct Edit {
        std::size_t bytesRemoved = 0;
        std::string inserted;
    };

    const Code& code_;
    std::multimap<std::size_t, Edit> edits_; ///< By offset.
};

} // namespace warpscope::advice
