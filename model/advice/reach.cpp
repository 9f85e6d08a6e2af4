#include "model/advice/reach.h"

#include "model/cuda/lowering/math_functions.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <algorithm>
#include <map>

namespace warpscope::advice {
namespace {

using Definitions = std::multimap<std::string_view, Span>;

Definitions definitionsIn(const Code& code) {
    Definitions definitions;
    for (const Function& function : code.functions()) {
        // An operator is used without its name.
        const bool nameless = code.mentions({function.whole.begin, function.name}, "operator");
        if (!function.kernel)
            definitions.emplace(nameless ? "" : std::string_view(code[function.name].text),
                                function.whole);
    }
    for (const Macro& macro : code.macros())
        definitions.emplace(code[macro.name].text, macro.body);
    for (const Record& record : code.records())
        definitions.emplace(code[record.name].text, record.braces);
    return definitions;
}

bool hasEffectBeyondItsValue(std::string_view function) {
    return function.starts_with("atomic") || function.starts_with("__syncthreads") ||
           function.starts_with("__threadfence") || function.starts_with("__st") ||
           function.starts_with("curand") || source::isOneOf(function, {"printf", "memcpy"});
}

/// One of CUDA's functions that does the same in whichever lane it is called.
bool ignoresItsLane(std::string_view function) {
    return source::isMathFunction(function) || hasEffectBeyondItsValue(function) ||
           function.starts_with("make_") || function.starts_with("__ld") ||
           function.starts_with("tex") || function.starts_with("cuC") ||
           function.starts_with("__h") || function.starts_with("__builtin_") ||
           source::isOneOf(function,
                           {"assert", "isnan", "isinf", "isfinite", "__mul24", "__umul24",
                            "__fdividef", "fdividef", "__saturatef", "sincosf", "__sincosf",
                            "sincos", "__ffs", "__byte_perm", "__dp4a", "__sad", "__usad"});
}

} // namespace

Reach::Reach(const Code& code) : code_(code), reached_(code.size(), true) {}

Reach::Reach(const Code& code, const Function& kernel) : code_(code), reached_(code.size()) {
    Definitions unreached = definitionsIn(code);
    std::vector<Span> waiting{kernel.whole};
    const auto take = [&](std::string_view name) {
        const auto [first, last] = unreached.equal_range(name);
        for (auto definition = first; definition != last; ++definition)
            waiting.push_back(definition->second);
        unreached.erase(first, last);
    };
    take("");
    while (!waiting.empty()) {
        const Span span = waiting.back();
        waiting.pop_back();
        for (std::size_t at = span.begin; at < std::min(span.end, code.size()); ++at) {
            reached_[at] = true;
            if (code[at].isIdentifier())
                take(code[at].text);
        }
    }
}

std::vector<std::size_t> Reach::tokens() const {
    std::vector<std::size_t> tokens;
    for (std::size_t at = 0; at < reached_.size(); ++at) {
        if (reached_[at])
            tokens.push_back(at);
    }
    return tokens;
}

bool Reach::isCallAt(std::size_t token) const {
    const source::Token* after = &code_[token + 1];
    if (after->is("<") && !after->spaceBefore && code_.declarationOf(token) == nullptr &&
        !code_[token - 1].is("."))
        after = source::skipAngles(after);
    // `#pragma unroll (4)` calls nothing.
    return source::isName(code_[token]) && after->is("(") && !code_[token - 1].is("pragma");
}

std::optional<std::size_t> Reach::firstWarpDependence() const {
    const Definitions definitions = definitionsIn(code_);
    for (const std::size_t at : tokens()) {
        const std::string& word = code_[at].text;
        // Lanes that rely on running together need volatile to see each other's stores.
        if (source::isOneOf(word, {"asm", "__asm", "__asm__", "volatile", "warpSize"}))
            return at;
        const Function* function = code_.functionAround(at);
        const bool known = definitions.contains(word) || ignoresItsLane(word) ||
                           (function != nullptr && at <= function->name) ||
                           bytesOfType(code_, {at, at + 1});
        // A template's type parameter is called like a function, to convert.
        const auto namesType = [&] {
            return function != nullptr &&
                   code_.mentions({function->whole.begin, function->name}, word);
        };
        if (!known && isCallAt(at) && !namesType())
            return at;
    }
    return std::nullopt;
}

std::optional<std::size_t> Reach::firstSideEffect() const {
    for (const std::size_t at : tokens()) {
        if (hasEffectBeyondItsValue(code_[at].text) && isCallAt(at))
            return at;
    }
    return std::nullopt;
}

std::vector<const Function*> kernelsReaching(const Code& code,
                                             const std::vector<std::size_t>& tokens) {
    const bool forAll = std::ranges::any_of(tokens, [&](std::size_t at) {
        return code.functionAround(at) == nullptr && !code.inDirective(at);
    });
    std::vector<const Function*> kernels;
    for (const Function& function : code.functions()) {
        if (!function.kernel)
            continue;
        const Reach reach(code, function);
        if (forAll ||
            std::ranges::any_of(tokens, [&](std::size_t at) { return reach.contains(at); }))
            kernels.push_back(&function);
    }
    return kernels;
}

} // namespace warpscope::advice
