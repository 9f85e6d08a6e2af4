// Turns a type as it is written into a CType. Names are looked up in the current scope, so the same
// syntax gives another type in each instance of a template. A struct is laid out here, when its
// definition is first met, with the alignment and packing that nvcc would give it.

#include "model/cuda/lowering/type_resolution.h"

#include "model/base/wording.h"
#include "model/cuda/lowering/constants.h"
#include "model/cuda/lowering/declarations.h"
#include "model/cuda/lowering/expressions.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/lowering/templates.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

constexpr std::array<std::pair<std::string_view, ir::Type>, 12> kVectorElements{{
    {"char", ir::Type::I8},
    {"uchar", ir::Type::U8},
    {"short", ir::Type::I16},
    {"ushort", ir::Type::U16},
    {"int", ir::Type::I32},
    {"uint", ir::Type::U32},
    {"long", ir::Type::I64},
    {"ulong", ir::Type::U64},
    {"longlong", ir::Type::I64},
    {"ulonglong", ir::Type::U64},
    {"float", ir::Type::F32},
    {"double", ir::Type::F64},
}};

/// Zero if the attributes ask for none.
std::uint64_t requestedAlignment(Context& c, const Attributes& attributes) {
    constexpr std::int64_t kLargestAlignment = 1 << 16;
    constexpr std::int64_t kBareAlignment = 16;
    std::int64_t largest = 0;
    for (const Expr* expr : attributes.alignments) {
        const std::int64_t bytes =
            expr != nullptr ? constantInteger(c, *expr, "An alignment") : kBareAlignment;
        if (bytes < 0 || bytes > kLargestAlignment ||
            std::popcount(static_cast<std::uint64_t>(bytes)) > 1)
            fail(c, expr->span, "An alignment is a power of two, up to 65536.");
        largest = std::max(largest, bytes);
    }
    return largest;
}

std::uint64_t requestedAlignment(Context& c, const Declaration& declaration,
                                 const Declarator& declarator) {
    return std::max(requestedAlignment(c, declaration.attributes),
                    requestedAlignment(c, declarator.attributes));
}

/// Packing lowers the alignment of a member's type, but not one that the member itself asks for.
std::uint64_t memberAlignment(Context& c, const TypeSyntax& record, const CType& type,
                              const Declaration& member, const Declarator& declarator) {
    std::uint64_t bytes = alignmentOf(type);
    if (record.attributes.packed || member.attributes.packed || declarator.attributes.packed)
        bytes = 1;
    else if (record.token->packBytes != 0)
        bytes = std::min<std::uint64_t>(bytes, record.token->packBytes);
    return std::max(bytes, requestedAlignment(c, member, declarator));
}

/// The type of a packed enum.
ir::Type narrowestHolding(std::int64_t least, std::int64_t most) {
    using enum ir::Type;
    for (const ir::Type type : {U8, I8, U16, I16, U32, I32}) {
        const auto holds = [&](std::uint64_t bits) { return ir::extend(type, bits) == bits; };
        if (holds(least) && holds(most))
            return type;
    }
    return I64;
}

void checkSize(const Context& c, double bytes, const Token& at) {
    if (bytes > static_cast<double>(kMaxArrayBytes))
        fail(c, at,
             fmt::format("This is larger than the limit of {}.", formatBytes(kMaxArrayBytes)),
             InputError::Kind::Limit);
}

void addFields(Context& c, const TypeSyntax& syntax, Record& record, const Declaration& member) {
    const CType base = resolveType(c, *member.base);
    const auto add = [&](Field field, std::uint64_t alignment) {
        c.scope->symbols[field.name].kind = Symbol::Kind::Field;
        record.addField(std::move(field), alignment);
        checkSize(c, static_cast<double>(record.bytes), *member.token);
    };
    if (member.declarators.empty() && base.isRecord() && base.record->name.empty()) {
        for (const auto& [name, symbol] : base.record->scope->symbols)
            c.scope->symbols.emplace(name, symbol);
        add({"", base}, memberAlignment(c, syntax, base, member, {}));
    }
    for (const Declarator& declarator : member.declarators) {
        const CType type = resolveDeclared(c, *declarator.type, *member.base, base);
        if (type.isReference)
            failUnsupported(c, *declarator.name.token, "A member that is a reference");
        requireComplete(c, type, *declarator.name.token);
        add({declarator.name.text, type, 0, 0, declarator.initialiser},
            memberAlignment(c, syntax, type, member, declarator));
    }
}

Record& newRecord(Context& c, const TypeSyntax& syntax, const Scope& home,
                  const std::string& name) {
    Record& record = c.names.records.emplace_back(
        Record{name.empty() ? "" : home.path + name, syntax.kind == TypeSyntax::Kind::Union});
    record.scope = &c.names.newScope(c.scope);
    record.scope->path = home.path + name + "::";
    return record;
}

CType defineRecord(Context& c, const TypeSyntax& syntax, Record& record) {
    Scope& outer = *c.scope;
    const std::string& name = syntax.name.text;
    if (!name.empty())
        declareType(c, name, CType::of(record));
    {
        const Override inside(c.scope, record.scope);
        const Override outsideFunctions(c.frame, nullptr);
        for (const Declaration* member : syntax.members) {
            const bool isFunction = !member->declarators.empty() && member->declarators[0].function;
            if (isFunction)
                declareMemberFunction(c, record, *member);
            else if (member->kind == Declaration::Kind::Plain && !member->isStatic &&
                     !member->isTemplate && !member->isFriend)
                addFields(c, syntax, record, *member);
            else if (!member->isFriend)
                declare(c, *member);
        }
    }
    record.finish(requestedAlignment(c, syntax.attributes));
    if (!name.empty()) {
        declareType(c, name, CType::of(record));
        declarePending(c, outer, name + "::");
    }
    return CType::of(record);
}

CType defineEnum(Context& c, const TypeSyntax& syntax) {
    CType type = syntax.inner != nullptr ? resolveType(c, *syntax.inner) : CType::of(ir::Type::I32);
    if (!type.isInteger())
        fail(c, *syntax.token, "An enum is based on an integer type.");
    Scope& outer = *c.scope;
    Scope& members = c.names.newScope(&outer);
    std::uint64_t next = 0;
    std::int64_t least = 0;
    std::int64_t most = 0;
    for (const Enumerator& enumerator : syntax.enumerators) {
        const Override inside(c.scope, &members);
        if (enumerator.value != nullptr)
            next = constantInteger(c, *enumerator.value, "An enumerator");
        if (syntax.inner == nullptr && ir::extend(type.scalar, next) != next)
            type.scalar = next >> 32 == 0 ? ir::Type::U32 : ir::Type::I64;
        least = std::min(least, static_cast<std::int64_t>(next));
        most = std::max(most, static_cast<std::int64_t>(next));
        const std::string& name = enumerator.name->text;
        declareValue(c, name,
                     Value::of(type, Operand::constant(ir::extend(type.scalar, next++)),
                               spanOf(*enumerator.name)));
        if (!syntax.isScoped)
            outer.symbols[name] = members.symbols[name];
    }
    if (syntax.attributes.packed && syntax.inner == nullptr)
        type.scalar = narrowestHolding(least, most);
    if (!syntax.name.text.empty())
        declareType(c, syntax.name.text, type, &members);
    return type;
}

/// An instance is filed beside its template under a name such as "Box<float>", and so is the
/// specialisation that it is made from, if there is one.
CType instanceOfClass(Context& c, const Symbol& general, const Name& name) {
    constexpr std::size_t kLongestInstanceName = 1000; // Recursion can double it at each level.
    const Declaration& classTemplate = *general.declaration;
    Scope& home = *general.scope;
    const TemplateScope bound = instantiateNamed(c, general, name);
    const std::string fullName = classTemplate.base->name.text + bound.arguments;
    if (fullName.size() > kLongestInstanceName)
        failUnsupported(c, *name.token, "A class template with such long arguments");
    Symbol& filed = home.symbols[fullName];
    if (filed.kind == Symbol::Kind::Type)
        return filed.value.type;
    const bool isSpecial = filed.kind == Symbol::Kind::Template;
    const TypeSyntax& syntax = *(isSpecial ? filed.declaration : &classTemplate)->base;
    if (syntax.kind == TypeSyntax::Kind::Named)
        fail(c, *name.token, inQuotes(fullName) + " is declared, but never defined.");
    const Detached detached(c);
    const Override inside(c.scope, isSpecial ? &c.names.newScope(&home) : bound.scope);
    Record& record = newRecord(c, syntax, home, fullName);
    record.classTemplate = &classTemplate;
    record.templateArguments = bound.scope;
    Symbol instance{Symbol::Kind::Type, {.type = CType::of(record)}};
    {
        const Override whileIncomplete(filed, instance); // For members that point to their struct.
        instance.value.type = defineRecord(c, syntax, record);
    }
    filed = instance;
    return instance.value.type;
}

CType namedType(Context& c, const Name& name) {
    const Symbol* symbol = lookup(c, name.text);
    // Within its own body, the name of a class template is that of the instance too.
    if (name.hasArguments && symbol != nullptr && symbol->kind == Symbol::Kind::Type)
        for (const Symbol* outer : lookupAll(c, name.text))
            if (outer->kind == Symbol::Kind::Template && symbol->kind != Symbol::Kind::Template)
                symbol = outer;
    if (symbol == nullptr)
        failUndeclared(c, name, "type",
                       {"float", "double", "unsigned", "short", "char", "long", "const", "void",
                        "size_t", "__shared__", "__constant__", "__device__"});
    if (symbol->kind == Symbol::Kind::Type)
        return symbol->value.type;
    if (symbol->kind == Symbol::Kind::Template && symbol->declarator == nullptr)
        return instanceOfClass(c, *symbol, name);
    if (symbol->kind != Symbol::Kind::Template ||
        symbol->declaration->kind != Declaration::Kind::Alias)
        fail(c, *name.token, inQuotes(name.text) + " is not a type.");
    const Override inside(c.scope, instantiateNamed(c, *symbol, name).scope);
    return resolveType(c, *symbol->declarator->type);
}

CType arrayType(Context& c, const TypeSyntax& syntax, const CType& element) {
    requireComplete(c, element, *syntax.token);
    if (syntax.expr == nullptr)
        return CType::arrayOf(element, 0);
    const std::int64_t count = constantInteger(c, *syntax.expr, "An array's size");
    if (count < 1)
        fail(c, syntax.expr->span,
             fmt::format("An array's size must be positive, but this is {}.", count));
    checkSize(c, static_cast<double>(count) * static_cast<double>(sizeOf(element)), *syntax.token);
    return CType::arrayOf(element, count);
}

CType baseType(Context& c, const TypeSyntax& syntax) {
    switch (syntax.kind) {
    case TypeSyntax::Kind::Void:
        return {};
    case TypeSyntax::Kind::Scalar:
        return CType::of(syntax.scalar);
    case TypeSyntax::Kind::Named:
        return namedType(c, syntax.name);
    case TypeSyntax::Kind::Decltype:
        return typeOf(c, *syntax.expr);
    case TypeSyntax::Kind::Enum:
        return defineEnum(c, syntax);
    case TypeSyntax::Kind::Auto:
        failUnsupported(c, *syntax.token, "'auto' with nothing to deduce it from");
    default:
        return defineRecord(c, syntax, newRecord(c, syntax, *c.scope, syntax.name.text));
    }
}

bool isDerived(const TypeSyntax& syntax) {
    return syntax.kind == TypeSyntax::Kind::Pointer || syntax.kind == TypeSyntax::Kind::Reference ||
           syntax.kind == TypeSyntax::Kind::Array;
}

const TypeSyntax& baseOf(const TypeSyntax& syntax) {
    return isDerived(syntax) ? baseOf(*syntax.inner) : syntax;
}

CType deduceAuto(Context& c, const TypeSyntax& syntax, const Value& initialiser) {
    if (initialiser.kind == Value::Kind::List)
        failUnsupported(c, *syntax.token, "Deducing 'auto' from a list in braces");
    const bool reference = syntax.kind == TypeSyntax::Kind::Reference;
    CType type = reference ? initialiser.type : decayed(initialiser.type);
    for (const TypeSyntax* level = reference ? syntax.inner : &syntax; isDerived(*level);
         level = level->inner) {
        if (!type.isPointer())
            fail(c, initialiser.span, "'auto*' needs a pointer.");
        type = CType(*type.element);
    }
    return type;
}

} // namespace

CType resolveDeclared(Context& c, const TypeSyntax& syntax, const TypeSyntax& baseSyntax,
                      const CType& base) {
    if (&syntax == &baseSyntax)
        return base;
    const Descent descent(c, *syntax.token);
    CType type = resolveDeclared(c, *syntax.inner, baseSyntax, base);
    if (type.depth > kMaxNesting)
        fail(c, *syntax.token, fmt::format("Types nest deeper than the limit of {}.", kMaxNesting),
             InputError::Kind::Limit);
    if (syntax.kind == TypeSyntax::Kind::Array)
        return arrayType(c, syntax, type);
    if (syntax.kind == TypeSyntax::Kind::Reference) {
        type.isReference = true;
        return type;
    }
    type = withQualifiers(CType::pointerTo(type), syntax.isConst, syntax.isVolatile);
    type.isRestrict = syntax.isRestrict;
    return type;
}

CType resolveType(Context& c, const TypeSyntax& syntax, const Value* initialiser) {
    const Descent descent(c, *syntax.token);
    const TypeSyntax& base = baseOf(syntax);
    const CType type = base.kind == TypeSyntax::Kind::Auto && initialiser != nullptr
                           ? deduceAuto(c, syntax, *initialiser)
                           : baseType(c, base);
    if (type.depth > kMaxNesting)
        fail(c, *syntax.token,
             fmt::format("Structs nest deeper than the limit of {}.", kMaxNesting),
             InputError::Kind::Limit);
    return resolveDeclared(c, syntax, base, withQualifiers(type, base.isConst, base.isVolatile));
}

bool mentionsAuto(const TypeSyntax& syntax) {
    return baseOf(syntax).kind == TypeSyntax::Kind::Auto;
}

bool isWritableReference(const TypeSyntax& syntax) {
    return syntax.kind == TypeSyntax::Kind::Reference && syntax.token->is("&") &&
           !syntax.inner->isConst;
}

void requireComplete(const Context& c, const CType& type, const Token& at) {
    if (type.isVoid() || (type.isRecord() && !type.record->complete) ||
        (type.isArray() && type.count == 0))
        fail(c, at, fmt::format("The size of {} is not known here.", inQuotes(nameOf(type))));
}

std::uint64_t alignmentFor(Context& c, const CType& type, const Declaration& declaration,
                           const Declarator& declarator) {
    return std::max(alignmentOf(type), requestedAlignment(c, declaration, declarator));
}

CType alignedByTypedef(Context& c, CType type, const Declaration& declaration,
                       const Declarator& declarator) {
    if (const std::uint64_t bytes = requestedAlignment(c, declaration, declarator); bytes != 0)
        type.declaredAlignment = static_cast<std::uint32_t>(bytes);
    return type;
}

const std::vector<std::string>& builtInTypeNames() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all{"__half", "__nv_bfloat16"};
        for (const auto& element : kVectorElements)
            for (const char count : {'1', '2', '3', '4'})
                all.push_back(std::string(element.first) + count);
        return all;
    }();
    return names;
}

std::optional<CType> builtInType(Context& c, const std::string& name) {
    if (name == "__half" || name == "__nv_bfloat16")
        return CType::of(name == "__half" ? ir::Type::F16 : ir::Type::BF16);
    const int count = name.empty() ? 0 : name.back() - '0';
    for (const auto& [prefix, scalar] : kVectorElements) {
        if (count < 1 || count > 4 || name.size() != prefix.size() + 1 || !name.starts_with(prefix))
            continue;
        Record& record = c.names.records.emplace_back(Record{name});
        record.scope = &c.names.newScope(c.names.preludeScope);
        for (int k = 0; k < count; ++k)
            record.addField({std::string(1, "xyzw"[k]), CType::of(scalar)}, ir::bytesOf(scalar));
        record.finish(count == 3 ? 1 : std::min<std::uint64_t>(record.bytes, 16));
        return CType::of(record);
    }
    return std::nullopt;
}

} // namespace warpscope::source
