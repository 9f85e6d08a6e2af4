#include "model/advice/kernel_body.h"

#include "model/advice/reach.h"
#include "model/advice/variables.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

using source::isOneOf;

/// Past this, a kernel is not of the plain kind.
constexpr std::size_t kMostPlainTokens = 2000;

/// Moves one guard, and the statements before it, out of the work.
bool peelGuard(const Code& code, KernelBody& body) {
    std::vector<Span>& work = body.work;
    auto guard = std::ranges::find_if(work, [&](Span each) { return returnsEarly(code, each); });
    const bool negated = guard != work.end();
    if (!negated && (work.empty() || !isIfWithoutElse(code, *--guard)))
        return false;
    // What a guard protects must not move out from under it.
    if (!body.guards.empty() &&
        std::any_of(work.begin(), guard, [&](Span each) { return !onlyComputes(code, each); }))
        return false;
    if (std::any_of(work.begin(), guard, [&](Span each) { return code.mentions(each, "["); }))
        return false;
    addGuards(code, headOf(code, *guard), negated, body.guards);
    const std::size_t governed = governedBy(code, *guard).begin;
    body.guardHeads.push_back(
        {guard->begin, negated ? guard->end : governed + (code[governed].is("{") ? 1 : 0)});
    body.prologue.insert(body.prologue.end(), work.begin(), guard);
    work =
        negated ? std::vector(guard + 1, work.end()) : statementsOf(code, governedBy(code, *guard));
    return true;
}

/// The fixes read the kernel's own text alone, so what it calls may hide nothing from them: no
/// thread's index, no store and no barrier.
bool helpersOnlyCompute(const Code& code, const KernelBody& body) {
    const Reach reach(code, *body.function);
    if (reach.firstWarpDependence() || reach.firstSideEffect())
        return false;
    for (const std::size_t at : reach.tokens()) {
        if (source::isOneOf(code[at].text, {"__shared__", "static"}) &&
            (code[at].is("__shared__") || code.enclosing(at) < code.size()))
            return false;
        if (!body.function->whole.contains(at) &&
            (code[at].is("threadIdx") || storesToMemoryAt(code, at) ||
             (code.inDirective(at) && (changesAt(code, at) || code[at].is("return")))))
            return false;
    }
    return true;
}

/// The guards are tested anew after each barrier.
bool guardsKeepTheirValues(const Code& code, const KernelBody& body) {
    return std::ranges::none_of(body.guards, [&](const Guard& guard) {
        return hasSideEffects(code, guard.tokens) ||
               changesWithin(code, guard.tokens, {guard.tokens.end, body.braces.end});
    });
}

/// The spaces and comments up to the next token.
std::string_view gapAfter(const Code& code, std::size_t token) {
    return std::string_view(code.text())
        .substr(code.endOf(token), code.beginOf(token + 1) - code.endOf(token));
}

std::vector<std::string_view> linesOf(std::string_view text) {
    std::vector<std::string_view> lines;
    for (; !text.empty(); text.remove_prefix(std::min(lines.back().size() + 1, text.size())))
        lines.push_back(text.substr(0, text.find('\n')));
    return lines;
}

/// Drops the first declaration that stands on a line of its own and that nothing uses.
bool dropUnusedDeclaration(std::string& text) {
    const Code code(text);
    for (const Declaration& declaration : code.declarations()) {
        const std::size_t first = declaration.type.begin;
        const std::size_t last = declaration.declarator.end;
        if (declaration.declarator.begin != declaration.type.end || !code[last].is(";") ||
            !code[first].startsLine || !code[last + 1].startsLine ||
            hasSideEffects(code, declaration.initialiser) ||
            code.mentions({last, declaration.scope.end}, code[declaration.name].text))
            continue;
        const std::size_t start = text.rfind('\n', code.beginOf(first)) + 1;
        text.erase(start, text.find('\n', code.endOf(last)) + 1 - start);
        return true;
    }
    return false;
}

} // namespace

Premise blockShapePremise(const Dim3& block) {
    return Premise::onShape(fmt::format("blocks have {} threads", source::sidesOf(block, " × ")),
                            [block](const LaunchShape& shape) { return shape.block == block; });
}

const Declaration* pointerParameterAt(const Code& code, std::size_t token) {
    const Declaration* declaration =
        code[token].isIdentifier() ? code.declarationOf(token) : nullptr;
    return declaration != nullptr && declaration->parameter && declaration->rank() > 0 ? declaration
                                                                                       : nullptr;
}

std::string elementTypeOf(const Code& code, const Declaration& pointer) {
    std::vector<std::string> words;
    for (std::size_t at = pointer.type.begin; at < pointer.type.end; ++at)
        if (!isOneOf(code[at].text, {"const", "volatile"}))
            words.push_back(code[at].text);
    return fmt::format("{}", fmt::join(words, " "));
}

std::optional<KernelBody> plainBodyOf(const Code& code, const LaunchReport& launch) {
    const auto function = std::ranges::find_if(
        code.functions(), [&](const Function& each) { return isKernelOf(code, each, launch); });
    if (function == code.functions().end() || function->whole.end > code.size() ||
        function->whole.end - function->whole.begin > kMostPlainTokens)
        return std::nullopt;
    KernelBody body{&*function, code.bodyOf(*function)};
    body.work = statementsOf(code, body.braces);
    while (peelGuard(code, body)) {
    }
    if (body.work.empty() || launch.barriers > 0 || launch.shape.block.z > 1)
        return std::nullopt;
    for (const std::vector<Span>* statements : {&body.prologue, &body.work})
        for (const Span statement : *statements)
            if (code.mentionsAnyOf(statement, {"return", "goto", "while", "switch", "break"}))
                return std::nullopt;
    if (code.mentionsAnyOf(body.braces, {"define", "endif", "include"}) ||
        !helpersOnlyCompute(code, body) || !guardsKeepTheirValues(code, body))
        return std::nullopt;
    return body;
}

BodyWriter::BodyWriter(const Code& code, const KernelBody& body)
    : code_(code), braces_(body.braces),
      step_(indentationAt(code, afterDirectives(code, braces_.begin + 1))) {
    if (step_.empty())
        step_ = "    ";
}

void BodyWriter::line(std::string_view text) {
    for (int level = 0; level < depth_ && !text.empty(); ++level)
        text_ += step_;
    text_.append(text).append("\n");
}

void BodyWriter::open(std::string_view head) {
    line(fmt::format("{}{}{{", head, head.empty() ? "" : " "));
    ++depth_;
}

void BodyWriter::close() {
    --depth_;
    line("}");
}

void BodyWriter::statement(const Rewrite& edits, Span span) {
    const std::string_view before = gapAfter(code_, span.begin - 1);
    const std::string_view after = gapAfter(code_, span.end - 1);
    const std::string text = fmt::format("{}{}{}",
                                         before.find_first_not_of(" \t\n") == std::string_view::npos
                                             ? ""
                                             : before.substr(before.find('\n') + 1),
                                         edits.textOf(span), after.substr(0, after.find('\n')));
    const std::string_view margin = indentationAt(code_, afterDirectives(code_, span.begin));
    for (const std::string_view written : linesOf(text)) {
        const std::string_view own =
            written.substr(written.starts_with(margin) ? margin.size() : 0);
        line(own.substr(0, own.find_last_not_of(" \t") + 1));
    }
}

void BodyWriter::commentsOf(Span span) {
    for (std::size_t token = span.begin - 1; token < span.end; ++token) {
        std::string_view gap = gapAfter(code_, token);
        // What shares a line with a statement on either side goes with that statement.
        if (token < span.begin)
            gap.remove_prefix(gap.find('\n') + 1);
        if (token + 1 == span.end)
            gap = gap.substr(0, gap.find('\n'));
        for (const std::string_view written : linesOf(gap))
            if (!source::trimmed(written).empty())
                line(source::trimmed(written));
    }
}

std::string BodyWriter::condition(const Rewrite& edits, std::span<const Guard> guards) const {
    std::vector<std::string> parts;
    for (const auto& [tokens, negated] : guards) {
        const auto outside = [&, whole = tokens](std::initializer_list<std::string_view> signs) {
            return std::min(code_.nextOutside(whole.begin, signs), whole.end);
        };
        const std::size_t sign = outside({">="});
        const bool simple = outside({"&&", "||", "?"}) == tokens.end;
        if (negated && simple && sign < tokens.end)
            parts.push_back(edits.textOf({tokens.begin, sign}) + " < " +
                            edits.textOf({sign + 1, tokens.end}));
        else if (negated || !simple)
            parts.push_back(fmt::format("{}({})", negated ? "!" : "", edits.textOf(tokens)));
        else
            parts.push_back(edits.textOf(tokens));
    }
    return fmt::format("{}", fmt::join(parts, " && "));
}

std::string BodyWriter::finish() const {
    std::string body = "{\n" + text_ + "}\n";
    while (dropUnusedDeclaration(body)) {
    }
    body.pop_back();
    Rewrite rewrite(code_);
    rewrite.replace(braces_, std::move(body));
    return rewrite.text();
}

} // namespace warpscope::advice
