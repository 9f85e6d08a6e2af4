#include "model/cuda/syntax/parser.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

namespace warpscope::source {

TypeSyntax& Parser::makeType(TypeSyntax::Kind kind, const TypeSyntax* inner) {
    TypeSyntax& type = forest.types.emplace_back(TypeSyntax{kind, at});
    type.inner = inner;
    return type;
}

/// Skips attributes, and keeps those that decide a layout.
void Parser::attributes(Attributes& result) {
    for (const Token* end = skipAttribute(at); end != at; end = skipAttribute(at)) {
        if (is("__align__") || is("alignas"))
            attribute(result, at);
        else if (is("__attribute__") || is("__declspec") || is("["))
            for (const Token* word = std::min(at + (is("__attribute__") ? 3 : 2), end);
                 word < end && !closesBracket(*word); word = skipGroup(word))
                attribute(result, word);
        at = end;
    }
}

void Parser::attribute(Attributes& result, const Token* word) {
    if (isOneOf(word->text, {"vector_size", "__vector_size__", "mode", "__mode__"}))
        throw unsupportedAt(unit, *word, "The attribute " + inQuotes(word->text));
    result.packed = result.packed || isOneOf(word->text, {"packed", "__packed__"});
    if (!isOneOf(word->text, {"__align__", "alignas", "aligned", "__aligned__", "align"}))
        return;
    if (!word[1].is("(")) {
        result.alignments.push_back(nullptr);
        return;
    }
    at = word + 2;
    if (startsType(at)) {
        Expr& query = makeExpr(Expr::Kind::AlignOf, word, word);
        query.type = typeName();
        result.alignments.push_back(&query);
    } else {
        result.alignments.push_back(conditional());
    }
}

bool Parser::storageSpecifier(Declaration& result) {
    if (onHost && (accept("virtual") || accept("thread_local")))
        return true;
    if (is("virtual"))
        unsupported("A virtual function");
    if (!isOneOf(at->text,
                 {"typedef",      "static",     "extern",      "constexpr",  "friend",
                  "__global__",   "__device__", "__managed__", "__shared__", "__constant__",
                  "__host__",     "inline",     "__inline",    "__inline__", "__forceinline__",
                  "__noinline__", "register",   "mutable",     "explicit",   "__grid_constant__"}))
        return false;
    if (is("typedef"))
        result.kind = Declaration::Kind::Alias;
    if (is("__shared__") || is("__constant__"))
        result.space = is("__shared__") ? Space::Shared : Space::Constant;
    result.isStatic = result.isStatic || is("static");
    result.isExtern = result.isExtern || (is("extern") && at[1].kind != TokenKind::String);
    result.isConstexpr = result.isConstexpr || is("constexpr");
    result.isFriend = result.isFriend || is("friend");
    result.isKernel = result.isKernel || is("__global__");
    result.isGridConstant = result.isGridConstant || is("__grid_constant__");
    result.onDevice = result.onDevice || is("__device__") || is("__managed__");
    advance();
    if (at->kind == TokenKind::String) // extern "C"
        advance();
    return true;
}

// specifiers: (storage | qualifier | attribute | type-keyword | type-specifier)*
void Parser::specifiers(Declaration& result, std::string_view enclosingStruct) {
    const DepthGuard guard(depth);
    checkDepth();
    std::vector<const Token*> words;
    TypeSyntax* type = nullptr;
    bool isConst = false;
    bool isVolatile = false;
    for (;;) {
        attributes(result.attributes);
        if (storageSpecifier(result))
            continue;
        if (is("const") || is("volatile"))
            (advance().is("const") ? isConst : isVolatile) = true;
        else if (isTypeKeyword(*at) && type == nullptr)
            words.push_back(&advance());
        else if (type != nullptr || !words.empty() || startsConstructor(enclosingStruct) ||
                 (type = typeSpecifier()) == nullptr)
            break;
    }
    if (!words.empty())
        type = arithmeticType(words);
    if (type == nullptr) {
        if (!is("operator") && !is("~") && !startsConstructor(enclosingStruct))
            expected("a type");
        return;
    }
    type->isConst = isConst;
    type->isVolatile = isVolatile;
    result.base = type;
}

/// A type that is not made of keywords, or null if none starts here.
TypeSyntax* Parser::typeSpecifier() {
    if (is("struct") || is("class") || is("union"))
        return structSpecifier();
    if (is("enum"))
        return enumSpecifier();
    if (accept("decltype")) {
        TypeSyntax& type = makeType(TypeSyntax::Kind::Decltype);
        expect("(");
        type.expr = expression();
        expect(")");
        return &type;
    }
    accept("typename");
    if (!isName(*at) && !is("::"))
        return nullptr;
    TypeSyntax& type = makeType(TypeSyntax::Kind::Named);
    type.name = name();
    if (is("<"))
        throw unsupportedAt(unit, *type.token, "The class template " + inQuotes(type.name.text));
    return &type;
}

TypeSyntax* Parser::arithmeticType(const std::vector<const Token*>& words) {
    const auto has = [&](std::string_view word) {
        return std::ranges::any_of(words, [&](const Token* token) { return token->is(word); });
    };
    TypeSyntax& type = makeType(has("void")   ? TypeSyntax::Kind::Void
                                : has("auto") ? TypeSyntax::Kind::Auto
                                              : TypeSyntax::Kind::Scalar);
    type.token = words[0];
    const auto bases = std::ranges::count_if(words, [](const Token* token) {
        return !isOneOf(token->text, {"signed", "unsigned", "short", "long"});
    });
    if (bases > 1)
        throw unit.errorAt(*words.back(), "This declaration names two types.");
    const bool isUnsigned = has("unsigned");
    if (has("bool"))
        type.scalar = ir::Type::Bool;
    else if (has("float") || has("double"))
        type.scalar = has("float") ? ir::Type::F32 : ir::Type::F64;
    else if (has("char"))
        type.scalar = isUnsigned ? ir::Type::U8 : ir::Type::I8;
    else if (has("short"))
        type.scalar = isUnsigned ? ir::Type::U16 : ir::Type::I16;
    else if (has("long"))
        type.scalar = isUnsigned ? ir::Type::U64 : ir::Type::I64;
    else
        type.scalar = isUnsigned ? ir::Type::U32 : ir::Type::I32;
    return &type;
}

// struct-specifier: ('struct' | 'class' | 'union') name? ('{' declaration* '}')?
TypeSyntax* Parser::structSpecifier() {
    TypeSyntax& type = makeType(is("union") ? TypeSyntax::Kind::Union : TypeSyntax::Kind::Struct);
    advance();
    attributes(type.attributes);
    if (isName(*at))
        type.name = name();
    accept("final");
    if (is(":") && !onHost)
        unsupported("Inheritance");
    if (accept(":"))
        baseClasses(type);
    if (!type.name.text.empty() && !knownAsType(type.name.text).value_or(false))
        declare(type.name.text, true);
    if (!type.name.text.empty() && !is("{")) {
        type.kind = TypeSyntax::Kind::Named;
        return &type;
    }
    expect("{");
    const NameScope names(*this);
    while (!accept("}")) {
        if (accept("public") || accept("private") || accept("protected"))
            expect(":");
        else if (onHost && !is(";"))
            type.members.push_back(hostMember(type.name.text.empty() ? "{" : type.name.text));
        else if (!accept(";"))
            type.members.push_back(declaration(type.name.text.empty() ? "{" : type.name.text));
    }
    attributes(type.attributes);
    return &type;
}

// enum-specifier: 'enum' 'class'? name? (':' type)? ('{' (identifier ('=' value)? ',')* '}')?
TypeSyntax* Parser::enumSpecifier() {
    TypeSyntax& type = makeType(TypeSyntax::Kind::Enum);
    advance();
    type.isScoped = accept("class") || accept("struct");
    attributes(type.attributes);
    if (isName(*at)) {
        type.name = name();
        declare(type.name.text, true);
    }
    if (accept(":"))
        type.inner = typeName();
    if (!type.name.text.empty() && !is("{")) {
        type.kind = TypeSyntax::Kind::Named;
        return &type;
    }
    expect("{");
    while (!is("}") && (type.enumerators.empty() || accept(",")) && !is("}")) {
        const Token& word = expectName("an enumerator");
        type.enumerators.push_back({&word, accept("=") ? conditional() : nullptr});
    }
    expect("}");
    attributes(type.attributes);
    return &type;
}

// pointers: (('*' | '&' | '&&') qualifier*)*
const TypeSyntax* Parser::pointers(const TypeSyntax* type) {
    for (int count = 0; type != nullptr && (is("*") || is("&") || is("&&")); ++count) {
        if (count == kMaxNesting)
            depth = kMaxNesting + 1;
        checkDepth();
        TypeSyntax& outer =
            makeType(is("*") ? TypeSyntax::Kind::Pointer : TypeSyntax::Kind::Reference, type);
        advance();
        while (isOneOf(at->text, {"const", "volatile", "__restrict__", "__restrict"}))
            (advance().is("const")      ? outer.isConst
             : previous->is("volatile") ? outer.isVolatile
                                        : outer.isRestrict) = true;
        type = &outer;
    }
    return type;
}

// extents: ('[' expression? ']')*
const TypeSyntax* Parser::extents(const TypeSyntax* element) {
    if (!is("[") || at[1].is("[") || element == nullptr)
        return element;
    const DepthGuard guard(depth);
    checkDepth();
    TypeSyntax& array = makeType(TypeSyntax::Kind::Array);
    advance();
    array.expr = is("]") ? nullptr : expression();
    expect("]");
    array.inner = extents(element);
    return &array;
}

} // namespace warpscope::source
