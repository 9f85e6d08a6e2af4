#include "model/ptx/syntax/declaration_reader.h"

#include "model/base/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace warpscope::ptx {
namespace {

constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 36;

} // namespace

// declaration = attributes declarator ("," declarator)* ";"
void DeclarationReader::declaration(bool external) {
    Attributes shared = attributes();
    shared.variable.external = external;
    do {
        declarator(shared);
    } while (scanner.accept(","));
    scanner.expect(";");
}

DeclarationReader::Attributes DeclarationReader::attributes() {
    Attributes result;
    const auto space = scanner.at(Token::Kind::Directive)
                           ? stateSpaceNamed(scanner.peek().text.substr(1))
                           : std::nullopt;
    result.isRegister = scanner.at(".reg");
    if (!space && !result.isRegister)
        throw scanner.expected("a declaration");
    result.variable.unsized = scanner.take().text == ".tex";
    result.variable.space = space.value_or(StateSpace::Global);
    while (scanner.at(Token::Kind::Directive))
        attribute(scanner.take(), result);
    return result;
}

void DeclarationReader::attribute(const Token& token, Attributes& result) {
    const std::string_view word = token.text.substr(1);
    Variable& variable = result.variable;
    if (const auto type = dataTypeNamed(word)) {
        variable.type = *type;
    } else if (word == "align") {
        const std::uint64_t alignment = readInteger(scanner);
        if (!std::has_single_bit(alignment) || alignment > (1 << 20))
            throw InputError("an alignment must be a power of two up to 1048576", token.range);
        variable.alignment = variable.declaredPointer ? variable.alignment : alignment;
    } else if (word == "v2" || word == "v4") {
        result.elements = word[1] - '0';
    } else if (word == "texref" || word == "surfref" || word == "samplerref") {
        variable.type = {ir::Type::U64};
        variable.unsized = variable.space != StateSpace::Param;
    } else if (word == "attribute") {
        skipAttributeList();
    } else if (word == "ptr" || stateSpaceNamed(word)) {
        variable.declaredPointer = true;
    } else {
        throw InputError(fmt::format("'{}' is not a PTX type", clipped(token.text, 40)),
                         token.range);
    }
}

void DeclarationReader::skipAttributeList() {
    scanner.skipPast(")");
    scanner.accept(")");
}

// declarator = NAME ("<" count ">" | ("[" size? "]")* ("=" initialiser)?)
Value DeclarationReader::declarator(const Attributes& shared) {
    const Token name = scanner.expect(Token::Kind::Name, "a name");
    if (shared.isRegister && scanner.accept("<")) {
        names.declareNumbered(name.text, readInteger(scanner), shared.variable.type,
                              shared.elements);
        scanner.expect(">");
        return {Value::Kind::Sink};
    }
    Value value = shared.isRegister ? names.newRegister(shared.variable.type, shared.elements)
                                    : Value{Value::Kind::Variable, module.variables.size()};
    names.declare(name.text, value);
    if (!shared.isRegister)
        module.variables.push_back(variable(shared, name));
    return value;
}

Variable DeclarationReader::variable(const Attributes& shared, const Token& name) {
    Variable result = shared.variable;
    result.name = name.text;
    result.line = name.range.line;
    result.bytes = static_cast<std::uint64_t>(result.type.bytes()) * shared.elements;
    result.alignment = std::max(result.alignment, result.bytes);
    std::vector<std::uint64_t> extents;
    while (scanner.accept("[")) {
        const std::uint64_t extent = scanner.at("]") ? 0 : readOperand(scanner, names).number;
        scanner.expect("]");
        if (extent > kMaxVariableBytes / result.bytes)
            throw InputError(fmt::format("'{}' is larger than {}", clipped(name.text, 40),
                                         formatBytes(kMaxVariableBytes)),
                             name.range, InputError::Kind::Limit);
        result.unsized = result.unsized || extent == 0;
        result.bytes *= std::max<std::uint64_t>(extent, 1);
        extents.push_back(extent);
    }
    if (scanner.accept("="))
        initialise(result, extents.size() > 1 && !result.unsized ? extents.back() : 0, name);
    return result;
}

/// A short innermost row is padded with zeros to `rowLength`.
void DeclarationReader::initialise(Variable& target, std::uint64_t rowLength, const Token& name) {
    std::size_t depth = 0;
    do {
        while (scanner.accept("{"))
            ++depth;
        if (!scanner.at("}"))
            initialElement(target);
        for (; depth > 0 && scanner.accept("}"); --depth) {
            const std::size_t given = target.initialBits.size();
            const std::size_t padding =
                rowLength == 0 || depth == 1 ? 0 : (rowLength - given % rowLength) % rowLength;
            names.countValues(padding, name.range);
            target.initialBits.resize(given + padding);
        }
    } while (depth > 0 && scanner.expect(",").kind == Token::Kind::Sign);
    const std::uint64_t given = target.initialBits.size() * target.type.bytes();
    if (given > target.bytes && !target.unsized)
        throw InputError("this variable has more initial values than elements", name.range);
    target.bytes = std::max(target.bytes, given);
    target.unsized = false;
}

void DeclarationReader::initialElement(Variable& target) {
    using enum Value::Kind;
    Value value = readOperand(scanner, names);
    if (value.kind == Integer && scanner.at("(")) {
        // 0xFF00(name) is one byte of an address.
        Value address = readOperand(scanner, names);
        address.number = value.number;
        value = std::move(address);
    }
    const bool number = value.kind == Integer || value.kind == Float || value.kind == Double;
    if (!number)
        target.initialAddresses[target.initialBits.size()] = value;
    target.initialBits.push_back(number ? literalBits(value, target.type.scalar) : 0);
}

} // namespace warpscope::ptx
