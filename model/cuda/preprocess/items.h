#pragma once

// Splits a file into its top-level declarations by brackets and a few keywords alone, so that host
// code and C++ beyond the built-in language are passed over without being understood.

#include "model/tokens/lexer.h"

namespace warpscope::source {

struct Item {
    enum class Kind {
        Kernel,
        Function,
        Data,      ///< Variables, types, typedefs and enumerators.
        Using,     ///< using namespace a; using a::b; namespace a = b;
        Scope,     ///< The opening or the closing of a namespace or of extern "C".
        Statement, ///< A launch, a branch or a loop that was pasted without a function around it.
    };

    Kind kind = Kind::Data;
    const Token* begin = nullptr;
    const Token* end = nullptr; ///< Exclusive.
    std::string scope;          ///< "outer::inner::", or empty.
    std::vector<std::string> valueNames;
    std::vector<std::string> typeNames;
    const Token* body = nullptr; ///< The opening brace of a function's definition.
    bool isTemplate = false;
    bool onDevice =
        false; ///< Marked __global__, __device__, __constant__, __shared__ or constexpr.
};

/// The items point into `tokens`, which end with an End token.
std::vector<Item> splitItems(const Tokens& tokens);
/// Marks the device code that has one of the names, and what that names in turn.
std::vector<bool> itemsNeeded(const std::vector<Item>& items, std::vector<std::string> open);

} // namespace warpscope::source
