#include "model/launch/assume/kernel_indexing.h"

#include "model/base/ascii.h"
#include "model/tokens/words.h"

namespace warpscope::source {
namespace {

/// Enough for any real kernel, and it keeps the searches below quick.
constexpr std::size_t kMostIndexingTokens = 20'000;
constexpr std::size_t kMostFactors = 8;

std::string alongAxis(std::string_view variable, int axis) {
    return std::string(variable) + '.' + static_cast<char>('x' + axis);
}

bool isCoordinate(const Token& token) {
    return token.isIdentifier() && containsAnyOf(token.text, {"."});
}

TokenSpan factorAt(const Token* first) {
    return {first, skipGroup(first)};
}

} // namespace

KernelIndexing::KernelIndexing(const SourceUnit& unit, const std::string& kernel) {
    // So that every token has two neighbours on each side.
    tokens.assign(2, {TokenKind::Stray});
    const std::string name(unqualified(kernel));
    const std::vector<bool> needed = itemsNeeded(unit.items, {name});
    for (const Item::Kind kind : {Item::Kind::Kernel, Item::Kind::Function})
        for (std::size_t k = 0; k < needed.size(); ++k)
            if (const Item& item = unit.items[k];
                needed[k] && item.kind == kind && item.body != nullptr)
                append(item);
    tokens.resize(tokens.size() + 2);
    traceBlockIndices();
}

void KernelIndexing::append(const Item& item) {
    std::map<std::string, std::string> aliases;
    for (const Token* at = item.begin; at < item.end && tokens.size() < kMostIndexingTokens; ++at) {
        Token& token = tokens.emplace_back(*at);
        if (isOneOf(at->text, {"threadIdx", "blockIdx", "blockDim", "gridDim"}) && at[1].is(".") &&
            isName(at[2])) {
            token.text += "." + at[2].text;
            if (at - item.begin > 2 && at[-1].is("=") && isOneOf(at[3].text, {";", ","}) &&
                !at[-3].is("("))
                aliases[at[-2].text] = token.text;
            at += 2;
        } else if (const auto alias = aliases.find(at->text);
                   alias != aliases.end() && !at[-1].is(".")) {
            token.text = alias->second;
        }
    }
}

void KernelIndexing::traceBlockIndices() {
    for (int axis = 0; axis < 3; ++axis)
        axesOf[alongAxis("blockIdx", axis)] = 1U << axis;

    for (const Token* at = tokens.data(); at->kind != TokenKind::End; ++at) {
        if (!isName(*at) || isCoordinate(*at) || !at[1].is("="))
            continue;
        unsigned axes = 0;
        const Token* end = findOutsideBrackets(at, {",", ";"});
        for (const Token* word = at + 2; word < end;
             word = word->is("[") ? skipGroup(word) : word + 1)
            if (const auto source = axesOf.find(word->text); source != axesOf.end())
                axes |= source->second;
        if (axes != 0)
            axesOf[at->text] |= axes;
        at = end - 1;
    }
}

int KernelIndexing::dimensionsOf(std::string_view variable) const {
    int dimensions = 3;
    while (dimensions > 0 &&
           std::ranges::count(tokens, alongAxis(variable, dimensions - 1), &Token::text) == 0)
        --dimensions;
    return dimensions;
}

TokenSpan KernelIndexing::launchBound() const {
    const auto found = std::ranges::find(tokens, "__launch_bounds__", &Token::text);
    if (found == tokens.end() || !found[1].is("("))
        return {};
    const std::vector<TokenSpan> arguments = listIn(&found[1]);
    return arguments.empty() ? TokenSpan{} : arguments[0];
}

std::vector<TokenSpan> KernelIndexing::sharedExtentsAlong(int axis) const {
    const std::string index = alongAxis("threadIdx", axis);
    std::map<std::string, std::vector<TokenSpan>> declared;
    std::vector<TokenSpan> extents;
    bool declaring = false;
    for (const Token* at = tokens.data(); at->kind != TokenKind::End; ++at) {
        declaring = at->is("__shared__") || (declaring && !at->is(";"));
        if (!isName(*at) || (!declaring && !declared.contains(at->text)))
            continue;
        std::size_t level = 0;
        for (const Token* open = at + 1; open->is("["); open = skipGroup(open), ++level) {
            std::vector<TokenSpan>& own = declared[at->text];
            if (declaring)
                own.emplace_back(open + 1, findOutsideBrackets(open + 1, {"+"}));
            else if (open[1].is(index) && open[2].is("]") && level < own.size())
                extents.push_back(own[level]);
        }
    }
    return extents;
}

std::vector<std::vector<TokenSpan>> KernelIndexing::blockStepsAlong(int axis) const {
    const std::string index = alongAxis("blockIdx", axis);
    std::vector<std::vector<TokenSpan>> steps;
    for (const Token* at = tokens.data(); at->kind != TokenKind::End; ++at) {
        if (!at->is(index))
            continue;
        std::vector<TokenSpan> factors;
        for (const Token* sign = at - 1;
             sign->is("*") && !closesBracket(sign[-1]) && factors.size() < kMostFactors; sign -= 2)
            factors.push_back(factorAt(sign - 1));
        for (const Token* sign = at + 1; sign->is("*") && factors.size() < kMostFactors;
             sign = skipGroup(sign + 1))
            factors.push_back(factorAt(sign + 1));
        steps.push_back(std::move(factors));
    }
    return steps;
}

std::vector<KernelIndexing::Bound> KernelIndexing::boundsAlong(int axis) const {
    std::vector<Bound> bounds;
    for (const Token* at = tokens.data(); at->kind != TokenKind::End; ++at) {
        const auto index = axesOf.find(at->text);
        if (index != axesOf.end() && index->second == 1U << axis &&
            isOneOf(at[1].text, {"<", "<=", ">", ">="}) &&
            !isOneOf(at[-1].text, {"*", "/", "%", "-"}))
            bounds.push_back({{at + 2, findOutsideBrackets(at + 2, {"&&", "||", ";", "?", ",", "<",
                                                                    ">", "<=", ">="})},
                              isCoordinate(*at) && !at[-1].is("+")});
    }
    return bounds;
}

bool KernelIndexing::usesAsSize(const std::string& parameter) const {
    if (containsAnyOf(lowercased(parameter),
                      {"batch", "channel", "radius", "mask", "filter", "kernel"}))
        return false;
    for (int axis = 0; axis < 3; ++axis)
        for (const Bound& bound : boundsAlong(axis))
            if (bound.limit.size() == 1 && bound.limit[0].is(parameter))
                return true;
    return isLengthOfRows(parameter);
}

/// It scales an index, and bounds a loop. No other name does, or nested loops would take too long.
bool KernelIndexing::isLengthOfRows(const std::string& parameter) const {
    bool scales = false;
    bool bounds = false;
    for (const Token* at = tokens.data(); at->kind != TokenKind::End; ++at) {
        scales = scales || (at->is(parameter) && (at[-1].is("*") || at[1].is("*")));
        if (!at->is("<") || !isName(at[1]) || !at[2].is(";"))
            continue;
        if (!at[1].is(parameter))
            return false;
        bounds = true;
    }
    return scales && bounds;
}

bool KernelIndexing::namesIndexAlong(int axis, std::string_view word) const {
    return std::ranges::any_of(axesOf, [&](const auto& index) {
        return index.second == 1U << axis && containsAnyOf(lowercased(index.first), {word});
    });
}

TokenSpan KernelIndexing::initialiserOf(const std::string& name) const {
    for (const Token* at = tokens.data(); at->kind != TokenKind::End; ++at)
        if (at->is(name) && at[1].is("="))
            return {at + 2, findOutsideBrackets(at + 2, {",", ";"})};
    return {};
}

} // namespace warpscope::source
