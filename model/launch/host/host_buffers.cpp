#include "model/launch/host/host_buffers.h"

#include "model/base/rounding.h"
#include "model/cuda/lowering/names.h"
#include "model/tokens/operators.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

const Token* afterPointerCast(const Token* at) {
    if (at->text.ends_with("_cast") && at[1].is("<"))
        return skipAngles(at + 1) + 1;
    return at->is("(") && closingBracket(at)[-1].is("*") ? skipGroup(at) : at;
}

/// The name in `(void**)&name`, or null.
const Token* namePassedByAddress(TokenSpan argument) {
    const auto sign = std::ranges::find(argument, "&", &Token::text);
    const Token* name = sign == argument.end() ? nullptr : &*sign + 1;
    return name != nullptr && isName(*name) && isOneOf(name[1].text, {",", ")"}) ? name : nullptr;
}

bool countsUpByOne(const Token* step, const Token* end, const std::string& index) {
    std::string written;
    for (const Token& token : std::span(step, end))
        written += token.text;
    return written == index + "++" || written == "++" + index || written == index + "+=1";
}

/// As a literal of its own type.
std::string spelledScalar(const Value& value) {
    const ir::Type type = value.type.scalar;
    const std::uint64_t bits = value.parts[0].bits;
    return fmt::format("(({}){})", nameOf(decayed(value.type)),
                       ir::isFloat(type)
                           ? fmt::format("{:.17e}", ir::floatValue(type, bits))
                           : std::to_string(static_cast<std::int64_t>(ir::extend(type, bits))));
}

} // namespace

const std::shared_ptr<HostBuffer>& HostBuffers::named(const std::string& pointer) {
    std::shared_ptr<HostBuffer>& buffer = pointers[pointer];
    if (buffer == nullptr)
        buffer = std::make_shared<HostBuffer>();
    return buffer;
}

std::shared_ptr<HostBuffer> HostBuffers::meantBy(const Token* at, const Token* end) {
    at = afterPointerCast(at);
    const Token* name = at < end && at->is("&") ? at + 1 : at;
    if (name >= end || !isName(*name))
        return nullptr;
    std::string rest;
    for (const Token& token : std::span(name + 1, end))
        rest += token.text;
    const bool whole = name == at ? isOneOf(rest, {"", ")", ".data()"}) : rest == "[0]";
    return whole ? named(name->text) : nullptr;
}

/// Its rows are taken to be aligned as buffers are.
bool HostBuffers::followPitchedAllocation(std::span<const TokenSpan> arguments) {
    constexpr std::int64_t kRowAlignment = 512;
    constexpr std::int64_t kLongestSide = std::int64_t{1} << 30;
    const Token* pointer = namePassedByAddress(arguments[0]);
    const Token* pitchName = namePassedByAddress(arguments[1]);
    const std::int64_t rowBytes = variables.integerAt(arguments[2].data()).value_or(0);
    const std::int64_t rows = variables.integerAt(arguments[3].data()).value_or(0);
    if (pointer == nullptr || pitchName == nullptr || std::min(rowBytes, rows) <= 0 ||
        std::max(rowBytes, rows) > kLongestSide)
        return false;
    const auto pitch = static_cast<std::int64_t>(roundedUp(rowBytes, kRowAlignment));
    variables.store(pitchName->text, "", pitch);
    pointers[pointer->text] = std::make_shared<HostBuffer>(HostBuffer{pitch * rows});
    return true;
}

bool HostBuffers::followCall(const Token* name) {
    const std::vector<TokenSpan> arguments = listIn(name + 1);
    if (arguments.size() < 2)
        return false;
    if (isOneOf(name->text, {"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync"})) {
        const Token* pointer = namePassedByAddress(arguments[0]);
        if (pointer != nullptr)
            pointers[pointer->text] =
                std::make_shared<HostBuffer>(HostBuffer{variables.integerAt(arguments[1].data())});
        return pointer != nullptr;
    }
    if (name->is("cudaMallocPitch") && arguments.size() == 4)
        return followPitchedAllocation(arguments);
    const auto bufferIn = [&](TokenSpan argument) {
        return meantBy(argument.data(), argument.data() + argument.size());
    };
    if (name->is("cudaMemPrefetchAsync") || name->is("cudaMemAdvise"))
        return true;
    const bool copies = name->is("cudaMemcpy") || name->is("cudaMemcpyAsync");
    const bool clears = isOneOf(name->text, {"cudaMemset", "cudaMemsetAsync", "memset"});
    const std::shared_ptr<HostBuffer> target = copies || clears ? bufferIn(arguments[0]) : nullptr;
    if (target == nullptr || arguments.size() < 3)
        return false;
    const std::optional<std::int64_t> bytes = variables.integerAt(arguments[2].data());
    const std::shared_ptr<HostBuffer> source = copies ? bufferIn(arguments[1]) : nullptr;
    target->values = source != nullptr ? source->values : std::nullopt;
    if (clears && variables.integerAt(arguments[1].data()) == 0)
        target->values = HostValues{"0", name};
    if (!bytes)
        target->values.reset();
    else if (target->values)
        target->values->mostBytes = std::min(target->values->mostBytes, *bytes);
    return true;
}

void HostBuffers::follow(const Token* at, const Token* end) {
    for (; at < end; ++at) {
        if (isName(*at) && at[1].is("(") && followCall(at))
            at = closingBracket(at + 1);
        else
            forget(at, at + 1);
    }
}

void HostBuffers::forget(const Token* at, const Token* end) {
    for (; at < end; ++at) {
        const auto found = isName(*at) ? pointers.find(at->text) : pointers.end();
        if (found == pointers.end())
            continue;
        found->second->values.reset();
        const bool moved = isAssignmentSign(at[1].text) || isOneOf(at[1].text, {"++", "--"}) ||
                           (at[-1].is("&") && !at[1].is("["));
        if (moved)
            pointers.erase(found);
    }
}

/// In the language of a `//@ buffer` line, with the host's variables as they are now.
std::optional<std::string> HostBuffers::formulaOf(const Token* at, const Token* end,
                                                  const Token& index) const {
    std::string formula;
    for (; at < end; ++at) {
        if (at->is("std") && at[1].is("::") && at[2].is("rand"))
            at += 2;
        const Symbol* symbol = isName(*at) ? lookup(c, at->text) : nullptr;
        if (at->is(index.text)) {
            formula += "((int)i)";
        } else if (isOneOf(at->text, {"rand", "random"}) && at[1].is("(") && at[2].is(")")) {
            formula += "((int)random(0, RAND_MAX))";
            at += 2;
        } else if (symbol != nullptr && symbol->kind == Symbol::Kind::Variable &&
                   symbol->value.isConstant() && symbol->value.type.isScalar()) {
            formula += spelledScalar(symbol->value);
        } else if (isOneOf(at->text, {"[", ".", "->", "++", "--"}) || isAssignmentSign(at->text) ||
                   (isName(*at) && !at[1].is("(") &&
                    (symbol == nullptr || symbol->kind != Symbol::Kind::Type))) {
            return std::nullopt;
        } else {
            formula += " " + at->text;
        }
    }
    return formula;
}

void HostBuffers::followLoop(const Token* loop, const Token* end) {
    forget(loop, end);
    if (!loop->is("for") || !loop[1].is("("))
        return;
    const Token* test = findOutsideBrackets(loop + 2, {";"}) + 1;
    const Token* close = closingBracket(loop + 1);
    if (test >= close || close >= end)
        return;
    const Token* step = findOutsideBrackets(test, {";"}) + 1;
    const Token& index = *test;
    const bool fromZero = test[-4].is(index.text) && test[-3].is("=") && test[-2].is("0");
    if (!fromZero || step > close || !test[1].is("<") || !countsUpByOne(step, close, index.text))
        return;
    const std::optional<std::int64_t> count = variables.integerAt(test + 2);
    const Token* body = close[1].is("{") ? close + 2 : close + 1;
    for (const Token* at = body; count && at < end - 1;) {
        const Token* stop = findOutsideBrackets(at, {";"});
        if (!isName(*at) || stop - at < 6 || stop >= end) {
            forget(body, end); // A branch, say, after which nothing is sure.
            return;
        }
        const bool fills = at[1].is("[") && at[2].is(index.text) && at[3].is("]") && at[4].is("=");
        const std::optional<std::string> formula =
            fills ? formulaOf(at + 5, stop, index) : std::nullopt;
        if (formula)
            named(at->text)->values = HostValues{*formula, at, *count};
        else
            forget(at, at + 1);
        at = stop + 1;
    }
}

} // namespace warpscope::source
