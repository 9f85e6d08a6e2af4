#include "model/cuda/preprocess/snippet.h"

#include "model/base/diagnostic_codes.h"
#include "model/cuda/preprocess/snippet_host.h"
#include "model/scenario/name_meanings.h"
#include "model/tokens/operators.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <set>

namespace warpscope::source {
namespace {

/// The end of a function, type or namespace definition that starts here, or null.
const Token* definitionEnd(const Token* at) {
    if (isOneOf(at->text, {"typedef", "using", "namespace", "__constant__"}) ||
        (at->is("constexpr") && !findOutsideBrackets(at, {"(", "=", ";"})->is("("))) {
        const Token* end = findOutsideBrackets(at, {";", at->is("namespace") ? "{" : ";"});
        return skipGroup(end);
    }
    if (isOneOf(at->text, {"struct", "class", "union", "enum"})) {
        const Token* open = findOutsideBrackets(at, {"{", ";", "="});
        const Token* end = skipGroup(open);
        return open->is("{") && (end->is(";") || end->kind == TokenKind::End) ? skipGroup(end)
                                                                              : nullptr;
    }
    if (!isTypeKeyword(*at) && !isOneOf(at->text, {"template", "__device__", "__host__", "static",
                                                   "inline", "__forceinline__", "constexpr"}))
        return nullptr;
    const Token* from = at->is("template") && at[1].is("<") ? skipAngles(at + 1) : at;
    const Token* end = findOutsideBrackets(from, {"{", ";", "="});
    if (end->is("{") && (end[-1].is(")") || at->is("template"))) {
        end = skipGroup(end);
        return end->is(";") ? end + 1 : end;
    }
    return at->is("__device__") ? skipGroup(findOutsideBrackets(at, {";"})) : nullptr;
}

/// The end of a `const int N = 4 * M;` that needs only numbers and `constants`, to which it adds.
/// It moves out of the kernel too, since a definition may use it.
const Token* constantEnd(const Token* at, std::set<std::string>& constants) {
    const Token* name = at + 1;
    while (at->is("const") && isTypeKeyword(*name))
        ++name;
    if (!at->is("const") || !isName(*name) || !name[1].is("="))
        return nullptr;
    const Token* end = name + 2;
    while (end->kind == TokenKind::Number ||
           (end->kind == TokenKind::Punctuator && !isOneOf(end->text, {";", ",", "{", "}"})) ||
           constants.contains(end->text))
        ++end;
    return end->is(";") && constants.insert(name->text).second ? end + 1 : nullptr;
}

bool takesPointer(const Token& function) {
    return function.text.starts_with("atomic") || function.text.starts_with("__ld") ||
           function.text.starts_with("__st");
}

/// Whether the name is dereferenced, cast to a pointer or given where a pointer is wanted.
bool usedAsPointer(const Token* name) {
    const Token* before = name - 1;
    if (before->is("(") && (takesPointer(before[-1]) || (before[-1].is(">") && before[-2].is("*"))))
        return true;
    if (before->is("=") && isName(before[-1]) && before[-2].is("*"))
        return isTypeKeyword(before[-3]) || isName(before[-3]);
    if (before->is("("))
        --before;
    if (before->is(")"))
        return before[-1].is("*");
    return before->is("*") && before[-1].kind == TokenKind::Punctuator &&
           !isOneOf(before[-1].text, {")", "]", "++", "--"});
}

int subscriptsAfter(const Token* name) {
    constexpr int kMostDimensions = 4;
    int count = 0;
    for (const Token* at = name + 1; at->is("[") && count < kMostDimensions; at = skipGroup(at))
        ++count;
    return count;
}

/// As an index, with an integer operator, or in an atomic that floats lack.
bool elementMustBeInteger(const Token* name) {
    const Token* after = name + 1;
    for (int subscripts = subscriptsAfter(name); subscripts > 0; --subscripts)
        after = skipGroup(after);
    const Token* call = name[-1].is("&") ? name - 3 : name - 2;
    if (call[1].is("(") && call->text.starts_with("atomic"))
        return !isOneOf(call->text, {"atomicAdd", "atomicExch"});
    const BinaryOperator* op = binaryOperator(
        std::string_view(after->text)
            .substr(0, after->text.size() - (isAssignmentSign(after->text) ? 1 : 0)));
    return name[-1].is("[") || (after->is("]") && !name[-1].is(")")) ||
           (op != nullptr && op->needsIntegers());
}

NameUse::Kind kindByName(const Token& name) {
    if (isOneOf(name.text, {"tid", "i", "idx"}))
        return NameUse::Kind::ThreadIndex;
    if (name.is("lane"))
        return NameUse::Kind::Lane;
    if ((&name)[1].is("="))
        return NameUse::Kind::Variable;
    if (isOneOf(name.text, {"tx", "x", "col"}))
        return NameUse::Kind::ThreadX;
    return isOneOf(name.text, {"ty", "y", "row"}) ? NameUse::Kind::ThreadY : NameUse::Kind::Input;
}

/// As `image` does in `tex2D<float>(image, x, y)` and in `surf2Dwrite(value, image, x, y)`.
bool namesTexture(const Tokens& tokens, std::size_t at) {
    constexpr std::size_t kLongestCallHead = 32;
    for (std::size_t head = at - std::min(at, kLongestCallHead); head < at; ++head) {
        const Token* function = &tokens[head];
        const std::string& word = function->text;
        if ((!word.starts_with("tex") && !word.starts_with("surf")) ||
            !containsAnyOf(word, {"1D", "2D", "3D"}))
            continue;
        const Token* open = function[1].is("<") ? skipAngles(function + 1) : function + 1;
        if (open->is("(") &&
            (word.ends_with("write") ? findOutsideBrackets(open + 1, {","}) : open) + 1 ==
                &tokens[at])
            return true;
    }
    return false;
}

} // namespace

void appendText(Tokens& tokens, std::string_view text, const SourceRange& range) {
    for (Token& token : tokenize(text)) {
        token.range = range;
        token.startsLine = false;
        token.fromMacro = true;
        if (token.kind != TokenKind::End)
            tokens.push_back(std::move(token));
    }
}

Tokens wrapSnippet(const SourceUnit& unit) {
    const Token& end = unit.tokens.back();
    if (unit.tokens.size() == 1)
        throw InputError("There is no code to run. Type an access such as a[threadIdx.x], or a "
                         "__global__ function.");
    Tokens file;
    Tokens body;
    std::set<std::string> constants;
    bool startsStatement = true;
    int depth = 0;
    for (const Token* at = unit.tokens.data(); at != &end;) {
        const bool outermost = depth == 0 && startsStatement;
        const Token* next = outermost ? constantEnd(at, constants) : nullptr;
        if (outermost && next == nullptr)
            next = definitionEnd(at);
        if (next != nullptr) {
            file.insert(file.end(), at, next);
            if (next == &end && !next[-1].is(";"))
                appendText(file, ";", next[-1].range);
            at = next;
            continue;
        }
        depth += opensBracket(*at) ? 1 : closesBracket(*at) ? -1 : 0;
        if (depth < 0)
            throw unit.errorAt(*at, fmt::format("This {} closes nothing.", inQuotes(at->text)));
        startsStatement = at->is(";") || at->is("}");
        body.push_back(*at);
        ++at;
    }
    const Tokens host = takeHostLines(body);
    const SourceRange last = (&end)[-1].range;
    const SourceRange after{last.endLine, last.endColumn, last.endLine, last.endColumn};
    appendText(file, fmt::format("__global__ void {}() {{", kSnippetKernel), unit.tokens[0].range);
    for (auto at = body.begin(); at != body.end(); ++at) {
        file.push_back(*at);
        if (isOneOf(at->text, {"threadIdx", "blockIdx", "blockDim", "gridDim"}) &&
            (at + 1 == body.end() || !at[1].is(".")))
            appendText(file, ".x", at->range);
    }
    appendText(file, "; }", after);
    file.insert(file.end(), host.begin(), host.end());
    file.push_back(end);
    return file;
}

std::map<std::string, NameUse> classifyNames(const Tokens& tokens) {
    std::map<std::string, NameUse> uses;
    std::set<const Token*> extents;        // The first token of each extent in a declaration.
    constexpr std::size_t kLookBehind = 4; // The kernel's own head is longer.
    for (std::size_t at = kLookBehind; at + 1 < tokens.size(); ++at) {
        const Token* name = &tokens[at];
        if (!isName(*name) || isOneOf(name[-1].text, {".", "->", "::", "goto"}) ||
            isOneOf(name[1].text, {"(", "::"}))
            continue;
        NameUse& use =
            uses.try_emplace(name->text, NameUse{kindByName(*name), 1, name}).first->second;
        use.looksDeclared = use.looksDeclared || isDeclaredAt(tokens, at);
        use.assigned = use.assigned || isAssignmentSign(name[1].text) ||
                       isOneOf(name[1].text, {"++", "--"}) ||
                       isOneOf(name[-1].text, {"++", "--"}) ||
                       (name[-1].is("&") && isOneOf(name[-2].text, {"(", ",", "="}));
        use.sizesArray = use.sizesArray || extents.contains(name);
        if (isDeclaredAt(tokens, at))
            for (const Token* open = name + 1; open->is("["); open = skipGroup(open))
                extents.insert(open + 1);
        if (const int subscripts = subscriptsAfter(name);
            subscripts > 0 || usedAsPointer(name) || namesTexture(tokens, at)) {
            use.kind = NameUse::Kind::Array;
            use.dimensions = std::max(use.dimensions, subscripts);
            use.holdsIntegers = use.holdsIntegers || elementMustBeInteger(name);
        }
    }
    return uses;
}

Space assumedSpace(std::string_view arrayName) {
    if (hasWord(arrayName, {"local", "locals"}))
        return Space::Local;
    if (hasWord(arrayName, {"shared", "smem", "shmem", "tile", "tiles"}))
        return Space::Shared;
    return hasWord(arrayName, {"const", "consts", "constant", "constants"}) ? Space::Constant
                                                                            : Space::Global;
}

void noteAssumedArray(const SourceUnit& unit, const NameUse& use) {
    const std::string rows =
        use.dimensions > 1 ? fmt::format(", {} to a row,", kAssumedExtent) : std::string();
    addDiagnostic(
        unit.diagnostics,
        noteOf(codes::kAssumedArray, unit.inputRange(*use.first),
               fmt::format("Assumed that {} holds {}{} in {} memory. Declare it to choose "
                           "otherwise.",
                           inQuotes(use.first->text), use.holdsIntegers ? "ints" : "floats", rows,
                           nameOf(assumedSpace(use.first->text)))));
}

} // namespace warpscope::source
