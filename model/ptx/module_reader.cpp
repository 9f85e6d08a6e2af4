// Reads PTX of any ISA version from 3.0 on. Instructions all have one shape (guard, mnemonic,
// operands), so the reader accepts ones that it has never heard of and leaves them to the lowering.

#include "model/base/wording.h"
#include "model/ptx/module.h"
#include "model/ptx/operand_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace warpscope::ptx {
namespace {

constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 36;

/// What stands before the names of a declaration.
struct Attributes {
    bool isRegister = false;
    int elements = 1;
    Variable variable;
};

/// Labels may be used before they are defined, so they are resolved when their braces close.
struct LabelScope {
    std::unordered_map<std::string, Value> labels;
    std::vector<std::size_t> waiting; ///< Branches with an unresolved target.
};

class ModuleReader {
public:
    ModuleReader(std::string_view text, const Control& control) : scanner(text), control(control) {}

    Module read() {
        while (!scanner.at(Token::Kind::End))
            topLevel();
        return std::move(module);
    }

private:
    void topLevel() {
        control.throwIfCancelled();
        if (scanner.accept(".address_size")) {
            module.addressBits = readInteger(scanner) == 64 ? 64 : 32;
        } else if (scanner.accept(".version")) {
            scanner.expect(Token::Kind::Number, "a version");
        } else if (scanner.accept(".target")) {
            do {
                scanner.expect(Token::Kind::Name, "a target");
            } while (scanner.accept(","));
        } else if (!skipOrNoteAnnotation()) {
            bool external = false;
            while (scanner.at(".extern") || scanner.at(".visible") || scanner.at(".weak") ||
                   scanner.at(".common"))
                external = scanner.take().text == ".extern" || external;
            if (scanner.at(".entry") || scanner.at(".func"))
                function();
            else if (scanner.at(".reg"))
                throw InputError("a register must be declared inside a function",
                                 scanner.peek().range);
            else
                declaration(external);
        }
    }

    /// Directives that say nothing of what the code does.
    bool skipOrNoteAnnotation() {
        if (scanner.accept(".file")) {
            const auto index = static_cast<int>(readInteger(scanner));
            const std::string_view quoted = scanner.expect(Token::Kind::String, "a name").text;
            module.files[index] = quoted.substr(1, quoted.size() - 2);
            scanner.skipLine();
        } else if (scanner.accept(".section")) {
            skipPast("}");
        } else if (scanner.accept(".pragma") || scanner.accept(".alias")) {
            noUnroll = noUnroll || scanner.at("\"nounroll\"");
            skipPast(";");
        } else {
            return scanner.accept(";");
        }
        return true;
    }

    void skipPast(std::string_view closer) {
        while (!scanner.at(closer) && !scanner.at(Token::Kind::End))
            scanner.take();
        scanner.expect(closer);
    }

    // declaration = attributes declarator ("," declarator)* ";"
    void declaration(bool external) {
        Attributes shared = attributes();
        shared.variable.external = external;
        do {
            declarator(shared);
        } while (scanner.accept(","));
        scanner.expect(";");
    }

    Attributes attributes() {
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

    void attribute(const Token& token, Attributes& result) {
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

    void skipAttributeList() {
        skipPast(")");
        scanner.accept(")");
    }

    // declarator = NAME ("<" count ">" | ("[" size? "]")* ("=" initialiser)?)
    Value declarator(const Attributes& shared) {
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

    Variable variable(const Attributes& shared, const Token& name) {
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
    void initialise(Variable& target, std::uint64_t rowLength, const Token& name) {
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

    void initialElement(Variable& target) {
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

    // function = (".entry" | ".func") parameters? NAME parameters? tuning* (body | ";")
    void function() {
        Function result;
        const Token keyword = scanner.take();
        result.isKernel = keyword.text == ".entry";
        result.line = keyword.range.line;
        names.enter(keyword.range);
        if (scanner.accept(".attribute"))
            skipAttributeList();
        result.returns = parameters();
        result.name = scanner.expect(Token::Kind::Name, "the function's name").text;
        result.parameters = parameters();
        while (scanner.at(Token::Kind::Directive) || scanner.at(Token::Kind::Number) ||
               scanner.at(",")) {
            if (!skipOrNoteAnnotation())
                scanner.take();
        }
        result.defined = scanner.at("{");
        if (result.defined)
            body(result);
        names.leave();
        result.registers = std::exchange(names.registers, {});
        const auto entry = module.functionsByName.emplace(result.name, module.functions.size());
        if (entry.second)
            module.functions.push_back(std::move(result));
        else if (result.defined)
            module.functions[entry.first->second] = std::move(result);
    }

    std::vector<Value> parameters() {
        std::vector<Value> list;
        if (!scanner.accept("(") || scanner.accept(")"))
            return list;
        do {
            list.push_back(declarator(attributes()));
        } while (scanner.accept(","));
        scanner.expect(")");
        return list;
    }

    void body(Function& target) {
        std::vector<LabelScope> scopes;
        location = -1;
        do {
            control.throwIfCancelled();
            if (scanner.at("{")) {
                names.enter(scanner.take().range);
                scopes.emplace_back();
            } else if (scanner.accept("}")) {
                names.leave();
                closeLabelScope(scopes, target);
            } else if (scanner.accept(".loc")) {
                noteLocation();
            } else if (skipOrNoteAnnotation()) {
                continue;
            } else if (scanner.at(Token::Kind::Directive)) {
                declaration(scanner.accept(".extern"));
            } else {
                labelOrStatement(target, scopes.back());
            }
        } while (!scopes.empty());
    }

    Location place() {
        const auto next = [&] { return static_cast<int>(readInteger(scanner) & 0xFFFFFFF); };
        Location result;
        result.file = next();
        result.line = next();
        result.column = scanner.at(Token::Kind::Number) ? next() : 0;
        return result;
    }

    // ".loc" place ("," "function_name" LABEL "," "inlined_at" place)?
    void noteLocation() {
        Location noted = place();
        while (scanner.at(",") && scanner.onSameLine()) {
            scanner.take();
            if (!scanner.accept("inlined_at")) {
                scanner.expect("function_name");
                readOperand(scanner, names);
                continue;
            }
            const Location caller = place();
            const auto known = latestAt.find({caller.file, caller.line, caller.column});
            noted.inlinedAt = known != latestAt.end() ? known->second : addLocation(caller);
        }
        if (noted.line != 0)
            location = addLocation(noted);
    }

    int addLocation(const Location& added) {
        module.locations.push_back(added);
        return latestAt[{added.file, added.line, added.column}] =
                   static_cast<int>(module.locations.size()) - 1;
    }

    // statement = ("@" operand)? MNEMONIC (operand ("," operand)*)? ";"
    void labelOrStatement(Function& target, LabelScope& scope) {
        Statement statement;
        statement.range = scanner.peek().range;
        if (scanner.accept("@"))
            statement.guard = readOperand(scanner, names);
        const Token word = scanner.expect(Token::Kind::Name, "an instruction");
        if (!statement.guard && scanner.accept(":")) {
            scope.labels[std::string(word.text)] = labelled(target.statements.size());
            return;
        }
        statement.mnemonic = word.text;
        while (scanner.at(Token::Kind::Directive))
            statement.mnemonic += scanner.take().text;
        if (!scanner.at(";")) {
            do {
                statement.operands.push_back(readOperand(scanner, names));
            } while (scanner.accept(","));
        }
        const SourceRange end = scanner.expect(";").range;
        statement.range.endLine = end.line;
        statement.range.endColumn = end.column;
        statement.location = location;
        statement.noUnroll = std::exchange(noUnroll, false);
        if (statement.opcode() == "bra" || statement.opcode() == "brx")
            scope.waiting.push_back(target.statements.size());
        target.statements.push_back(std::move(statement));
    }

    /// A label names the next statement, or a list of branch targets.
    Value labelled(std::size_t nextStatement) {
        if (scanner.accept(".branchtargets")) {
            Value targets{Value::Kind::List};
            do {
                targets.items.push_back(readOperand(scanner, names));
            } while (scanner.accept(","));
            return targets;
        }
        if (scanner.at(".callprototype") || scanner.at(".calltargets"))
            skipPast(";");
        return {Value::Kind::Label, nextStatement};
    }

    bool resolveLabel(Value& value, const LabelScope& scope) {
        if (value.kind == Value::Kind::Name) {
            const auto found = scope.labels.find(value.name);
            if (found == scope.labels.end())
                return false;
            value = found->second;
        }
        names.countValues(value.items.size(), scanner.peek().range);
        bool resolved = true;
        for (Value& item : value.items) {
            const auto found = scope.labels.find(item.name);
            if (found != scope.labels.end() && found->second.kind == Value::Kind::Label)
                item = found->second;
            resolved = resolved && item.kind != Value::Kind::Name;
        }
        return resolved;
    }

    void closeLabelScope(std::vector<LabelScope>& scopes, Function& target) {
        const LabelScope closed = std::move(scopes.back());
        scopes.pop_back();
        for (const std::size_t index : closed.waiting) {
            Statement& branch = target.statements[index];
            if (branch.operands.empty() || resolveLabel(branch.operands.back(), closed))
                continue;
            if (scopes.empty())
                throw InputError("this branch names a label that does not exist", branch.range);
            scopes.back().waiting.push_back(index);
        }
    }

    Scanner scanner;
    const Control& control;
    Names names;
    Module module;
    int location = -1;
    bool noUnroll = false;
    std::map<std::array<int, 3>, int> latestAt;
};

} // namespace

Module readModule(std::string_view text, const Control& control) {
    if (text.size() > kMaxPtxBytes)
        throw InputError(fmt::format("the PTX is larger than {}", formatBytes(kMaxPtxBytes)), {},
                         InputError::Kind::Limit);
    return ModuleReader(text, control).read();
}

} // namespace warpscope::ptx
