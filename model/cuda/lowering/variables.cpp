#include "model/cuda/lowering/variables.h"

#include "model/base/ascii.h"
#include "model/cuda/lowering/constants.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/lowering/objects.h"
#include "model/cuda/lowering/storage.h"
#include "model/cuda/lowering/templates.h"
#include "model/cuda/lowering/type_resolution.h"
#include "model/scenario/name_meanings.h"
#include "model/tokens/operators.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

std::optional<ir::SpecialRegister> firstCoordinateOf(std::string_view name) {
    if (name == "threadIdx")
        return ir::SpecialRegister::ThreadX;
    if (name == "blockIdx")
        return ir::SpecialRegister::BlockX;
    if (name == "blockDim")
        return ir::SpecialRegister::BlockDimX;
    return name == "gridDim" ? std::optional(ir::SpecialRegister::GridDimX) : std::nullopt;
}

Operand coordinate(Context& c, ir::SpecialRegister first, int axis) {
    return c.code.special(static_cast<ir::SpecialRegister>(static_cast<int>(first) + axis));
}

/// (z * height + y) * width + x
Operand linearIndex(Context& c, ir::SpecialRegister index, ir::SpecialRegister extent,
                    Operand outer) {
    for (int axis = 2; axis >= 0; --axis) {
        const Operand scaled =
            outer == Operand{}
                ? outer
                : c.code.binary(ir::Opcode::Mul, ir::Type::U32, outer, coordinate(c, extent, axis));
        outer = c.code.binary(ir::Opcode::Add, ir::Type::U32, coordinate(c, index, axis), scaled);
    }
    return outer;
}

/// While unknown names are studied, the value of a new one is a further parameter of the kernel.
std::optional<Value> openValue(Context& c, const Token& name) {
    constexpr std::size_t kMostOpenNames = 64;
    if (!c.unknowns.openNames || c.frame == nullptr ||
        c.unknowns.openNames->size() == kMostOpenNames ||
        c.unit.inputs.given().contains(name.text) ||
        std::ranges::count(c.unit.inputs.parameters(), name.text, &Parameter::name) != 0)
        return std::nullopt;
    c.unknowns.openNames->push_back(&name);
    return Value::of(ir::Type::I32,
                     Operand::reg(c.code.kernel.parameters.emplace_back(c.code.newRegister())),
                     spanOf(name));
}

Value assumedArray(Context& c, const NameUse& use) {
    const CType type = assumedArrayType(use);
    const ir::ArrayId array =
        kernelArray(c, assumedSpace(use.first->text), type, &use, {0, 4, use.first, true});
    c.memory.arrays[array].info.assumed = true;
    noteAssumedArray(c.unit, use);
    return Value::at(type, Operand::pointer(array), spanOf(*use.first));
}

/// A variable that gets its value before the snippet starts.
Value assumedVariable(Context& c, const NameUse& use) {
    const Override prologue(c.code.block, 0);
    const Override everywhere(c.code.region, 0);
    const Span span = spanOf(*use.first);
    Value value = Value::of(ir::Type::I32, {}, span);
    if (use.kind == NameUse::Kind::Input || c.unit.inputs.given().contains(use.first->text))
        value = snippetInput(c, *use.first);
    else if (use.kind == NameUse::Kind::ThreadX || use.kind == NameUse::Kind::ThreadY)
        value.parts[0] =
            coordinate(c, ir::SpecialRegister::ThreadX, use.kind == NameUse::Kind::ThreadY ? 1 : 0);
    else if (use.kind == NameUse::Kind::Lane)
        value.parts[0] = c.code.special(ir::SpecialRegister::Lane);
    else if (use.kind == NameUse::Kind::ThreadIndex)
        value.parts[0] = linearIndex(
            c, ir::SpecialRegister::ThreadX, ir::SpecialRegister::BlockDimX,
            linearIndex(c, ir::SpecialRegister::BlockX, ir::SpecialRegister::GridDimX, {}));
    if (!use.assigned)
        return value;
    Value variable = makeObject(c, value.type, &use, span, use.first);
    write(c, variable, value);
    return variable;
}

Value snippetName(Context& c, const std::string& name, const NameUse& use) {
    if (const Value* buffer = bufferNamed(c, name))
        return *buffer;
    return use.kind == NameUse::Kind::Array ? assumedArray(c, use) : assumedVariable(c, use);
}

std::optional<Value> typeTrait(Context& c, const Name& name) {
    const std::string_view trait = withoutStd(name.text);
    if (!isOneOf(trait, {"is_same::value", "is_same_v", "is_integral_v", "is_integral::value",
                         "is_floating_point_v", "is_floating_point::value"}))
        return std::nullopt;
    const TemplateValues types = evaluateTemplateArguments(c, name);
    if (types.size() != (trait.starts_with("is_same") ? 2U : 1U))
        return std::nullopt;
    const CType& type = types[0]->value.type;
    const bool holds = types.size() == 2 ? nameOf(type) == nameOf(types[1]->value.type)
                       : trait.starts_with("is_integral")
                           ? type.isInteger()
                           : type.isScalar() && type.scalar >= ir::Type::F32;
    return Value::of(ir::Type::Bool, Operand::constant(holds ? 1 : 0), spanOf(*name.token));
}

bool isInCapitals(std::string_view name) {
    return name.size() > 1 &&
           std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

/// In a kernel, only a name that is used as a constant and resembles no other becomes an input.
Value unknownName(Context& c, const Name& name) {
    const Token& token = *name.token;
    if (std::optional<Value> trait = typeTrait(c, name))
        return *trait;
    if (unqualified(name.text) != name.text || name.hasArguments || name.text.starts_with("__"))
        failUnsupported(c, token, inQuotes(name.text) + " is not declared here, or");
    if (const auto assumed = c.unknowns.assumedScope->symbols.find(name.text);
        assumed != c.unknowns.assumedScope->symbols.end() && !c.unknowns.onHost)
        return assumed->second.value;
    const auto remembered = [&](const Value& value) {
        return c.unknowns.assumedScope->symbols[name.text].value = value;
    };
    const auto use = c.unknowns.snippetNames.find(name.text);
    std::vector<std::string> known = visibleNames(c);
    // BLOCK_DIM is a macro that was not pasted, and no slip for blockDim.
    if (isInCapitals(name.text))
        std::erase_if(known, [](const std::string& each) { return !isInCapitals(each); });
    const std::string hint = didYouMean(name.text, known);
    const Token& next = (&token)[1];
    if (use != c.unknowns.snippetNames.end() && !next.is(".") && !next.is("->") &&
        (c.unit.snippet || hint.empty() || name.text.size() < 4) && !hint.ends_with("Idx'?") &&
        !hint.ends_with("Dim'?"))
        return remembered(snippetName(c, name.text, use->second));
    if (std::optional<Value> given = givenValue(c, name.text, token))
        return remembered(*given);
    const bool usedAsVariable =
        isOneOf(next.text, {"[", ".", "->", "++", "--"}) || isAssignmentSign(next.text);
    const bool lowerCase = lowercased(name.text) == name.text;
    if (c.unknowns.onHost || usedAsVariable ||
        (!hint.empty() && (lowerCase || !c.unit.lacksHeader)) ||
        isOneOf(name.text, {"i", "j", "idx", "tid", "index"}))
        failAsUndeclared(c, token,
                         inQuotes(name.text) + " is not declared." +
                             (!hint.empty()        ? hint
                              : c.unit.lacksHeader ? " It may be in a header that was not found."
                                                   : ""));
    // These mostly size arrays or fix a loop's count, so they must be constants.
    const Meaning meaning = meaningOf(name.text);
    if (meaning != Meaning::Tile && meaning != Meaning::WarpSize)
        if (const std::optional<Value> open = openValue(c, token))
            return remembered(*open);
    return remembered(inputValue(c, token, plausibleValue(name.text, c.unknowns.blockWidth),
                                 lowerCase ? Severity::Warning : Severity::Note));
}

Value valueOfSymbol(Context& c, const Symbol& symbol, const Name& name) {
    if (symbol.unknownName != nullptr)
        c.unknowns.lastUnknownName = symbol.unknownName;
    switch (symbol.kind) {
    case Symbol::Kind::Variable:
        return symbol.value;
    case Symbol::Kind::FileShared:
        return sharedVariable(c, *symbol.declaration, *symbol.declarator, symbol.value.type);
    case Symbol::Kind::Field:
        if (c.frame != nullptr && c.frame->self)
            if (std::optional<Value> field =
                    fieldNamed(c, *c.frame->self, std::string(unqualified(name.text))))
                return *field;
        fail(c, *name.token, inQuotes(name.text) + " is a member, and needs an object.");
    case Symbol::Kind::Template:
        if (symbol.declarator != nullptr && symbol.declarator->initialiser != nullptr) {
            const Override inside(c.scope, instantiateNamed(c, symbol, name).scope);
            return constantValue(c, *symbol.declarator->initialiser,
                                 resolveType(c, *symbol.declarator->type), inQuotes(name.text));
        }
        break;
    case Symbol::Kind::Functions:
        failUnsupported(
            c, *name.token,
            fmt::format("Using the function {} without calling it", inQuotes(name.text)));
    default:
        break;
    }
    fail(c, *name.token, inQuotes(name.text) + " has no value here.");
}

} // namespace

Value lowerName(Context& c, const Expr& expr) {
    const Symbol* symbol = lookup(c, expr.name.text);
    const bool shadowsFunction = symbol != nullptr && symbol->kind == Symbol::Kind::Functions &&
                                 c.unknowns.snippetNames.contains(expr.name.text);
    if (symbol != nullptr && !shadowsFunction)
        return valueOfSymbol(c, *symbol, expr.name);
    const std::optional<ir::SpecialRegister> first = firstCoordinateOf(expr.name.text);
    if (!first)
        return unknownName(c, expr.name);
    const bool extent = expr.name.text.ends_with("Dim");
    return {Value::Kind::Temporary,
            findIn(c, *c.names.preludeScope, extent ? "dim3" : "uint3")->value.type,
            {coordinate(c, *first, 0), coordinate(c, *first, 1), coordinate(c, *first, 2)}};
}

std::optional<Value> launchCoordinate(Context& c, const Expr& member) {
    const Name& object = member.operands[0]->name;
    const std::optional<ir::SpecialRegister> first = firstCoordinateOf(object.text);
    if (!first || member.operands[0]->kind != Expr::Kind::Name ||
        !isOneOf(member.name.text, {"x", "y", "z"}) || lookup(c, object.text) != nullptr)
        return std::nullopt;
    return Value::of(ir::Type::U32, coordinate(c, *first, member.name.text[0] - 'x'), member.span);
}

CType assumedArrayType(const NameUse& use) {
    CType type = CType::of(use.holdsIntegers ? ir::Type::I32 : ir::Type::F32);
    for (int dimension = use.dimensions; dimension > 0; --dimension)
        type = CType::arrayOf(type, dimension == 1 ? 0 : kAssumedExtent);
    return type;
}

Operand snippetBuffer(Context& c, const Declarator& declarator, const CType& pointee) {
    if (const Value* buffer = bufferNamed(c, declarator.name.text))
        return buffer->parts[0];
    return Operand::pointer(kernelArray(c, Space::Global, CType::arrayOf(pointee, 0), &declarator,
                                        {0, 1, declarator.name.token}));
}

Value snippetInput(Context& c, const Token& name) {
    const auto use = c.unknowns.snippetNames.find(name.text);
    if (use != c.unknowns.snippetNames.end() && use->second.sizesArray)
        return inputValue(c, name, kAssumedExtent);
    const std::optional<Value> open = openValue(c, name);
    return open ? *open : inputValue(c, name, 1);
}

Value inputValue(Context& c, const Token& name, std::int64_t fallback, Severity severity) {
    if (std::optional<Value> given = givenValue(c, name.text, name))
        return *given;
    const auto value = static_cast<std::uint64_t>(
        c.unit.inputs.assume(name.text, fallback, c.unit.inputRange(name), severity));
    return Value::of(ir::extend(ir::Type::I32, value) == value ? ir::Type::I32 : ir::Type::I64,
                     Operand::constant(value), spanOf(name));
}

} // namespace warpscope::source
