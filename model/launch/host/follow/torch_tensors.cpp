// The sizes of PyTorch's tensors. Their class is not there to be followed, so the sizes are read
// off the declarations in scope: those that make a tensor, and those that ask one for a size.

#include "model/launch/host/follow/follower.h"

#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

namespace warpscope::source::host {
namespace {

/// The first token after the `=` that declares the variable, or null.
const Token* initialiserOf(const HostValue& variable) {
    const Token* name = variable.cell != nullptr ? variable.cell->name : nullptr;
    return name != nullptr && name->isIdentifier() && name[1].is("=") ? name + 2 : nullptr;
}

/// Whether the call whose parentheses open here is all the rest of an initialiser.
bool endsInitialiser(const Token* opening) {
    return opening->is("(") && isOneOf(skipGroup(opening)->text, {";", ","});
}

/// The 1 of `= tensor.size(1)`, for a variable that is declared so. A given value replaces the
/// tokens of a constant's initialiser, so this reads the text.
std::optional<std::size_t> axisMeasuredBy(const SourceUnit& unit, const Token& variable,
                                          const std::string& tensor) {
    if (variable.file < 0 || variable.fromMacro)
        return std::nullopt;
    const SourceRange& name = variable.range;
    const Tokens rest = tokenize(
        textAt(unit.files[variable.file].text, {name.line, name.endColumn, name.line + 1, 1}));
    if (rest.size() < 8 || !rest[1].is(tensor) || !rest[2].is(".") || !rest[3].is("size") ||
        !endsInitialiser(&rest[4]) || rest[5].kind != TokenKind::Number ||
        rest[5].text.size() != 1 || !rest[6].is(")"))
        return std::nullopt;
    return rest[5].text[0] - '0';
}

} // namespace

TensorSizes Follower::sizesOfAccessor(Span argument) {
    const Token* at = argument.first;
    const bool isAccessor =
        argument.last - at > 2 && at[1].is(".") && containsAnyOf(at[2].text, {"packed_accessor"});
    return isAccessor ? sizesOfTensor(*at, 0) : TensorSizes();
}

TensorSizes Follower::sizesOfTensor(const Token& name, int links) {
    constexpr int kLongestChain = 8;
    TensorSizes sizes;
    const std::optional<HostValue> tensor = find({name.text, &name});
    const Token* at = tensor && links < kLongestChain ? initialiserOf(*tensor) : nullptr;
    if (at != nullptr && isName(*at) && isOneOf(at[1].text, {".", "::"}) && isName(at[2]) &&
        endsInitialiser(at + 3)) {
        const std::string& function = at[2].text;
        const Token* first = at + 4;
        if (isOneOf(function, {"contiguous", "clone", "to", "cuda", "detach"}))
            sizes = sizesOfTensor(*at, links + 1);
        else if (function.ends_with("_like") && isName(*first) &&
                 isOneOf(first[1].text, {",", ")"}))
            sizes = sizesOfTensor(*first, links + 1);
        else if (first->is("{") &&
                 isOneOf(function, {"reshape", "view", "empty", "zeros", "ones", "full", "rand",
                                    "randn", "new_empty", "new_zeros"}))
            sizes = sizesInList(first);
    }
    for (const Binding* each = now.names; each != nullptr; each = each->next) {
        ++memory.work;
        const Token* value = initialiserOf(each->value);
        if (value == nullptr || !(value->is(name.text) || each->value.cell->isPinned))
            continue;
        const std::optional<std::size_t> axis =
            axisMeasuredBy(c.unit, *each->value.cell->name, name.text);
        if (const std::int64_t size = load(each->value).asInteger().value_or(0); axis && size > 0)
            sizes[*axis] = size;
    }
    return sizes;
}

/// Only numbers and variables count, since evaluating anything else again might have an effect.
TensorSizes Follower::sizesInList(const Token* opening) {
    TensorSizes sizes;
    std::size_t axis = 0;
    for (const TokenSpan item : listIn(opening)) {
        const bool isPlain = std::ranges::all_of(item, [](const Token& token) {
            return isName(token) || token.kind == TokenKind::Number ||
                   isOneOf(token.text, {"+", "-", "*", "/"});
        });
        succeeds([&] {
            if (!isPlain || item.empty())
                return;
            Parser parser(c.unit, c.syntax.forest, c.syntax.fileNames, item.data(), {},
                          Dialect::Host);
            if (const std::int64_t size = valueOf(*parser.initialiser()).asInteger().value_or(0);
                size > 0)
                sizes[axis] = size;
        });
        ++axis;
    }
    return sizes;
}

} // namespace warpscope::source::host
