#include "model/ptx/code/module.h"

#include "model/base/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpscope::ptx {
namespace {

/// Takes "4tile" from the front of a mangled name, or nothing.
std::string_view takeCountedName(std::string_view& text) {
    std::size_t length = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), length);
    const std::size_t digits = parsed.ptr - text.data();
    if (parsed.ec != std::errc() || length > text.size() - digits)
        return {};
    const std::string_view name = text.substr(digits, length);
    text.remove_prefix(digits + length);
    return name;
}

/// A function's own variable ends its symbol, but for a number that tells namesakes apart.
std::string_view mangledLocalName(std::string_view symbol) {
    for (std::size_t at = symbol.find('E'); at != std::string_view::npos;
         at = symbol.find('E', at + 1)) {
        std::string_view rest = symbol.substr(at + 1);
        const std::string_view name = takeCountedName(rest);
        const bool ends =
            rest.empty() || (rest[0] == '_' && rest.find_first_not_of("_0123456789") == rest.npos);
        if (!name.empty() && ends)
            return name;
    }
    return {};
}

std::string_view mangledInnermostName(std::string_view text) {
    const bool nested = text.starts_with('N');
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("NLK")));
    std::string_view name = takeCountedName(text);
    while (nested) {
        const std::string_view inner = takeCountedName(text);
        if (inner.empty())
            break;
        name = inner;
    }
    return name;
}

} // namespace

void requireAtMost(std::uint64_t count, std::uint64_t limit, std::string_view noun,
                   const SourceRange& range) {
    if (count > limit)
        throw InputError(fmt::format("the PTX has more than {} {}", formatCount(limit), noun),
                         range, InputError::Kind::Limit);
}

std::optional<DataType> dataTypeNamed(std::string_view name) {
    using enum ir::Type;
    static const std::map<std::string_view, DataType> types{
        {"pred", {Bool}},      {"b8", {U8}},        {"u8", {U8}},        {"s8", {I8}},
        {"b16", {U16}},        {"u16", {U16}},      {"s16", {I16}},      {"b32", {U32}},
        {"u32", {U32}},        {"s32", {I32}},      {"b64", {U64}},      {"u64", {U64}},
        {"s64", {I64}},        {"f16", {F16}},      {"bf16", {BF16}},    {"f32", {F32}},
        {"tf32", {F32}},       {"f64", {F64}},      {"b128", {U64, 2}},  {"f16x2", {F16, 2}},
        {"bf16x2", {BF16, 2}}, {"u16x2", {U16, 2}}, {"s16x2", {I16, 2}}, {"f32x2", {F32, 2}}};
    const auto found = types.find(name);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::optional<StateSpace> stateSpaceNamed(std::string_view name) {
    using enum StateSpace;
    static const std::map<std::string_view, StateSpace> spaces{
        {"global", Global},  {"shared", Shared}, {"local", Local},
        {"const", Constant}, {"param", Param},   {"tex", Global}};
    const auto found = spaces.find(name.substr(0, name.find("::")));
    return found == spaces.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Statement::opcode() const {
    return std::string_view(mnemonic).substr(0, mnemonic.find('.'));
}

std::vector<std::string_view> Statement::modifiers() const {
    std::vector<std::string_view> words;
    const std::string_view text = mnemonic;
    for (std::size_t dot = text.find('.'); dot != std::string_view::npos;) {
        const std::size_t next = text.find('.', dot + 1);
        words.push_back(text.substr(dot + 1, next - dot - 1));
        dot = next;
    }
    return words;
}

bool Statement::has(std::string_view modifier) const {
    for (std::size_t dot = mnemonic.find('.'); dot != std::string::npos;
         dot = mnemonic.find('.', dot + 1)) {
        if (mnemonic.compare(dot + 1, modifier.size(), modifier) != 0)
            continue;
        const char after = mnemonic[dot + 1 + modifier.size()];
        if (after == '\0' || after == '.' || after == ':')
            return true;
    }
    return false;
}

std::vector<DataType> Statement::types() const {
    std::vector<DataType> found;
    for (const std::string_view word : modifiers()) {
        if (const auto type = dataTypeNamed(word))
            found.push_back(*type);
    }
    return found;
}

StateSpace Statement::space() const {
    for (const std::string_view word : modifiers()) {
        if (const auto named = stateSpaceNamed(word))
            return *named;
    }
    return StateSpace::Generic;
}

const Function* Module::findFunction(const std::string& name) const {
    const auto found = functionsByName.find(name);
    return found == functionsByName.end() ? nullptr : &functions[found->second];
}

std::optional<SourceRange> Module::placeOf(const Statement& statement, int file) const {
    for (int at = statement.location; at >= 0; at = locations[at].inlinedAt) {
        const int column = std::max(locations[at].column, 1);
        if (locations[at].file == file)
            return SourceRange{locations[at].line, column, locations[at].line, column + 1};
    }
    return std::nullopt;
}

std::string sourceNameOf(std::string_view symbol) {
    std::string_view name;
    if (symbol.starts_with("_ZZ"))
        name = mangledLocalName(symbol);
    else if (symbol.starts_with("_Z"))
        name = mangledInnermostName(symbol.substr(2));
    // Toolkits before CUDA 8 wrote kernel$__cuda_local_var_1_2_non_const_tile.
    constexpr std::string_view kOldMarker = "_non_const_";
    if (const std::size_t at = symbol.find(kOldMarker); at != std::string_view::npos)
        name = symbol.substr(at + kOldMarker.size());
    return std::string(name.empty() ? symbol : name);
}

} // namespace warpscope::ptx
