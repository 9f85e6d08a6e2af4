#include "model/scenario/inputs.h"

#include "model/base/ascii.h"
#include "model/base/diagnostic_codes.h"
#include "model/tokens/integer_expression.h"
#include "model/tokens/limits.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <limits>

namespace warpscope::source {
namespace {

std::int64_t sliderTop(std::int64_t value) {
    return std::clamp<std::int64_t>(value, 16, std::numeric_limits<std::int64_t>::max() / 4) * 4;
}

} // namespace

Inputs::Inputs(const std::vector<Directive>& directives, const Overrides& overrides,
               Diagnostics& diagnostics)
    : diagnostics(diagnostics), texts(overrides.defines) {
    for (const Directive& directive : directives)
        if (directive.name == "param")
            readParam(directive);
}

std::optional<std::int64_t> Inputs::integerOf(std::span<const Token> tokens) const {
    return evaluateInteger(tokens, [&](const Token& name) {
        const auto found = texts.find(name.text);
        return found == texts.end() ? std::nullopt : evaluateInteger(tokenize(found->second));
    });
}

void Inputs::readParam(const Directive& directive) {
    const auto malformed = [&] {
        return InputError(
            "A param line reads '//@ param NAME = VALUE in LOW..HIGH', with integers.",
            directive.range);
    };
    // To the lexer "0..8" is one number, so the text is split first.
    const std::size_t dots = directive.argument.find("..");
    const Tokens tokens = tokenize(directive.argument.substr(0, dots));
    if (tokens.size() < 4 || !tokens[0].isIdentifier() || !tokens[1].is("="))
        throw malformed();
    const std::string& name = tokens[0].text;
    const auto in = std::find_if(tokens.begin() + 2, tokens.end(),
                                 [](const Token& token) { return token.is("in"); });
    const std::span<const Token> written(tokens.begin() + 2, in);
    const std::optional<std::int64_t> stated = integerOf(written);
    if ((in == tokens.end()) != (dots == std::string::npos) || (in != tokens.end() && !stated))
        throw malformed();
    if (std::ranges::count(sliders, name, &Parameter::name) != 0)
        throw InputError(fmt::format("{} has a param line already.", inQuotes(name)),
                         directive.range);
    texts.try_emplace(name, stated ? std::to_string(*stated) : spell(written));
    if (!stated)
        return; // A type or a fraction: a macro without a slider.
    const std::optional<std::int64_t> value = integerOf(tokenize(texts[name]));
    if (!value)
        throw InputError(fmt::format("{} takes an integer, but -D gives it {}.", inQuotes(name),
                                     inQuotes(texts[name])),
                         directive.range);
    texts[name] = std::to_string(*value);
    offer(name, *value, Parameter::Origin::Directive, directive.range);
    if (in == tokens.end())
        return;
    const auto low = integerOf({in + 1, tokens.end()});
    const auto high = integerOf(tokenize(directive.argument.substr(dots + 2)));
    if (!low || !high || *low > *high)
        throw malformed();
    sliders.back().low = *low;
    sliders.back().high = *high;
}

std::optional<std::int64_t> Inputs::givenInteger(const std::string& name) const {
    const auto found = texts.find(name);
    if (found == texts.end())
        return std::nullopt;
    if (const auto value = integerOf(tokenize(found->second)))
        return value;
    throw InputError(fmt::format("{} takes an integer, but is given {}.", inQuotes(name),
                                 inQuotes(found->second)));
}

std::int64_t Inputs::assume(const std::string& name, std::int64_t fallback,
                            const SourceRange& range, Severity severity) {
    const auto earlier = std::ranges::find(sliders, name, &Parameter::name);
    if (earlier != sliders.end())
        return earlier->value;
    if (sliders.size() >= kMaxInputs)
        throw InputError(fmt::format("More than the limit of {} names have no value.", kMaxInputs),
                         range, InputError::Kind::Limit);
    const std::optional<std::int64_t> value = givenInteger(name);
    if (!value) {
        diagnostics.push_back(
            {.severity = severity,
             .range = range,
             .message = fmt::format("Assumed {0} = {1}. Set it with -D {0}=VALUE or "
                                    "'//@ param {0} = VALUE'.",
                                    name, fallback),
             .code = codes::kAssumedValue});
        record({.name = name, .value = std::to_string(fallback), .range = range});
    }
    offer(name, value.value_or(fallback), Parameter::Origin::Assumed, range);
    return value.value_or(fallback);
}

void Inputs::record(Assumption assumption) {
    if (std::ranges::count(guesses, assumption.name, &Assumption::name) == 0)
        guesses.push_back(std::move(assumption));
}

void Inputs::offer(const std::string& name, std::int64_t value, Parameter::Origin origin,
                   const SourceRange& range) {
    const bool crowded = origin == Parameter::Origin::Constant && sliders.size() >= kMaxInputs / 2;
    if (crowded || std::ranges::count(sliders, name, &Parameter::name) != 0)
        return;
    const bool positive = origin == Parameter::Origin::Constant && value > 1;
    sliders.push_back({name, value, std::min<std::int64_t>(value, positive ? 1 : 0),
                       std::max(value, sliderTop(value)), origin, range});
}

std::optional<std::int64_t> usualWindowValue(std::string_view name) {
    const std::string word = spellingKey(name);
    if (containsAnyOf(word, {"radius", "dilation", "halfwidth", "halfheight"}) ||
        isOneOf(word, {"stride", "padding", "pad"}))
        return 1;
    const bool window =
        containsAnyOf(word, {"mask", "filter", "kernel", "window", "pool", "stencil"});
    const bool side =
        containsAnyOf(word, {"size", "width", "height", "depth", "rows", "cols", "dim", "len"});
    return (window && side) || word == "ksize" ? std::optional(3) : std::nullopt;
}

std::int64_t plausibleValue(std::string_view name, std::int64_t blockWidth) {
    const std::string word = lowercased(name);
    if (containsAnyOf(word, {"warpsize", "warp_size"}))
        return kWarpLanes;
    if (containsAnyOf(word, {"tile", "block", "thread", "bdim"}) || isOneOf(word, {"bs", "tpb"}))
        return blockWidth;
    if (const std::optional<std::int64_t> value = usualWindowValue(name))
        return *value;
    if (containsAnyOf(word, {"iter", "rep", "step", "mask", "filter", "kernel", "batch"}))
        return 1;
    const bool size = containsAnyOf(word, {"size", "count", "len", "num", "width", "height", "rows",
                                           "cols", "columns", "pitch", "elem", "total", "dim",
                                           "imagew", "imageh", "imgw", "imgh"}) ||
                      isOneOf(word, {"n", "m", "k", "w", "h", "nx", "ny", "nz", "ni", "nj", "nk",
                                     "wa", "wb", "ld", "lda", "ldb", "ldc"}) ||
                      word.starts_with("n_") || word.starts_with("param_");
    return size ? kAssumedSize : 1;
}

} // namespace warpscope::source
