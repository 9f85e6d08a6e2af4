// Declarations and their declarators. A function's body is only skipped here: it is parsed when
// something first calls it, so code that no kernel uses may be any C++.

#include "model/cuda/syntax/parser.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <utility>

namespace warpscope::source {

// declaration: template-head? (using | static-assert | specifiers init-declarators)
const Declaration* Parser::declaration(std::string_view enclosingStruct) {
    Declaration& result = forest.declarations.emplace_back(Declaration{.token = at});
    std::optional<NameScope> templateNames;
    if (is("template")) {
        templateNames.emplace(*this);
        templateHead(result);
    }
    if (is("using") || is("namespace")) {
        usingDeclaration(result);
    } else if (accept("static_assert")) {
        result.kind = Declaration::Kind::StaticAssert;
        expect("(");
        result.expr = assignment();
        if (accept(","))
            result.target.token = assignment()->sign;
        expect(")");
        expect(";");
    } else {
        specifiers(result, enclosingStruct);
        initDeclarators(result, enclosingStruct);
    }
    return &result;
}

// using: 'using' ('namespace' name | identifier '=' type | name) ';'
//      | 'namespace' identifier '=' name ';'
void Parser::usingDeclaration(Declaration& result) {
    const bool namespaceAlias = advance().is("namespace");
    if (!namespaceAlias && accept("namespace")) {
        result.kind = Declaration::Kind::UsingNamespace;
    } else if (namespaceAlias || (isName(*at) && at[1].is("="))) {
        result.kind = namespaceAlias ? Declaration::Kind::NamespaceAlias : Declaration::Kind::Alias;
        const Token& word = expectName("a name");
        expect("=");
        result.declarators.push_back({{word.text, &word}, namespaceAlias ? nullptr : typeName()});
        declare(word.text, !namespaceAlias);
    } else {
        result.kind = Declaration::Kind::UsingName;
    }
    if (result.kind != Declaration::Kind::Alias)
        result.target = name();
    expect(";");
}

// template-head: 'template' '<' (('typename' | 'class') identifier | declarator) ('=' ...)? ... '>'
void Parser::templateHead(Declaration& result) {
    advance();
    expect("<");
    result.isTemplate = true;
    const bool outer = std::exchange(inTemplateArguments, true);
    while (!is(">") && (result.templateParameters.empty() || accept(","))) {
        ParameterSyntax& parameter = result.templateParameters.emplace_back(ParameterSyntax{at});
        if (is("template") || at->kind == TokenKind::End || (at[1].is("...") && !onHost))
            unsupported("A template template parameter or a parameter pack");
        if ((is("typename") || is("class")) && !(isName(at[1]) && at[2].is("::"))) {
            advance();
            parameter.isPack = accept("...");
            parameter.token = isName(*at) ? &advance() : parameter.token;
            parameter.name = isName(*parameter.token) ? parameter.token->text : "";
            parameter.fallback.type = accept("=") ? typeName() : nullptr;
        } else {
            const Declarator value = parameterDeclarator();
            parameter = {value.name.token, value.name.text, value.type};
            parameter.fallback.value = accept("=") ? conditional() : nullptr;
        }
        declare(parameter.name, parameter.type == nullptr);
    }
    inTemplateArguments = outer;
    expect(">");
}

bool Parser::startsConstructor(std::string_view enclosingStruct) const {
    if (!isName(*at))
        return false;
    if (const Token* next = onHost && at[1].is("<") ? skipAngles(at + 1) : at + 1; next->is("::"))
        return next[1].is(at->text) && next[2].is("(");
    return at->is(enclosingStruct) && at[1].is("(") && !at[2].is("*");
}

// init-declarators: (declarator initialiser? (',' ...)*)? ';' | declarator function-body
void Parser::initDeclarators(Declaration& result, std::string_view enclosingStruct) {
    while (!is(";") && (result.declarators.empty() || accept(","))) {
        const bool constructor = result.base == nullptr && startsConstructor(enclosingStruct);
        Declarator& declared = result.declarators.emplace_back(declarator(result.base, true));
        if (!constructor && !result.isTemplate)
            declare(declared.name.text, result.kind == Declaration::Kind::Alias);
        if (is("(") && (declared.function || constructor || startsParameters())) {
            functionTail(declared);
            declared.function->isConstructor = constructor;
            if (declared.function->body != nullptr)
                return;
        } else if (is(":") && !enclosingStruct.empty()) {
            unsupported("A bit-field");
        } else if (is("(") || is("{")) {
            declared.initialiser = list();
        } else if (accept("=")) {
            declared.initialiser = initialiser();
        }
        declared.span.last = at - 1;
        if (declared.type == nullptr && !declared.function)
            throw unit.errorAt(*declared.name.token, "This declaration lacks a type.");
        if (result.isTemplate && !declared.function && !result.isConstexpr)
            throw unsupportedAt(unit, *declared.name.token, "A variable template");
    }
    expect(";");
}

// declarator: pointers (name | '(' pointers name ')') extents
Declarator Parser::declarator(const TypeSyntax* type, bool named) {
    const Token* first = at;
    Declarator result{{"", at}, pointers(type)};
    result.span = {first, first};
    if (onHost && is("[") && isName(at[1]) && at[2].is(",")) {
        boundNames(result);
        return result;
    }
    result.isPack = onHost && accept("...");
    attributes(result.attributes);
    const bool nested = is("(") && (at[1].is("*") || at[1].is("&"));
    const Token* inner = nullptr;
    if (nested) { // The extents after the parentheses apply first.
        inner = at + 1;
        at = skipGroup(at);
        const bool function = is("(");
        if (function && !onHost)
            throw unsupportedAt(unit, *inner, "A pointer to a function");
        if (function) { // It is whatever it is given.
            result.type = &makeType(TypeSyntax::Kind::Auto);
            at = skipGroup(at);
        }
        result.type = extents(result.type);
        std::swap(at, inner);
        while (function && (accept("*") || accept("&") || accept("const"))) {
        }
        result.type = pointers(result.type);
    }
    if (named || isName(*at))
        result.name = declaredName(result);
    result.type = extents(result.type);
    if (nested) {
        expect(")");
        at = inner;
    }
    attributes(result.attributes);
    result.span.last = at - 1;
    return result;
}

Name Parser::declaredName(Declarator& result) {
    Name declared{"", at};
    if (is("~"))
        unsupported("A destructor");
    if (!is("operator")) {
        if (isName(*at) && !at[1].is("::") && !at[1].is("<"))
            return {advance().text, previous};
        declared = name();
        if (!accept("::"))
            return declared;
        declared.text += "::";
    }
    declared.text += expect("operator").text;
    result.function.emplace();
    if (at->isIdentifier()) {
        result.function->isConversion = true;
        Declaration target;
        specifiers(target);
        if (target.base == nullptr)
            expected("a type");
        result.type = pointers(target.base);
        return declared;
    }
    const bool pair = is("(") || is("[");
    declared.text += advance().text;
    if (pair)
        declared.text += advance().text;
    return declared;
}

/// Tells "T f(int a)" from "T v(1)".
bool Parser::startsParameters() const {
    const Token* word = nullptr;
    const Token* next = afterName(at + 1, word);
    if (isOneOf(skipGroup(at)->text, {"{", "const", "->", "noexcept", "override"}) || at[1].is(")"))
        return true;
    if (word == nullptr)
        return at[1].isIdentifier() && !at[2].is("(") &&
               !isOneOf(at[1].text, {"true", "false", "nullptr", "sizeof", "static_cast",
                                     "reinterpret_cast", "this"});
    return knownAsType(word->text).value_or(isName(*next) || startsUnknownType(at + 1)) &&
           !next->is("(") && !next->is("{");
}

Declarator Parser::parameterDeclarator() {
    Declaration specified;
    specifiers(specified);
    if (specified.base == nullptr)
        expected("a type");
    Declarator result = declarator(specified.base, false);
    result.isGridConstant = specified.isGridConstant;
    return result;
}

const TypeSyntax* Parser::typeName() {
    return parameterDeclarator().type;
}

// function-tail: '(' parameters ')' 'const'? 'noexcept'? ('->' type)? function-body?
void Parser::functionTail(Declarator& result) {
    const NameScope names(*this);
    FunctionSyntax& function = result.function ? *result.function : result.function.emplace();
    expect("(");
    if (is("void") && at[1].is(")"))
        advance();
    while (!is(")") && (function.parameters.empty() || accept(","))) {
        if (is("...") && !onHost)
            unsupported("A variadic function");
        if (accept("..."))
            break;
        const Token* first = at;
        const Declarator parameter = parameterDeclarator();
        declare(parameter.name.text, false);
        function.parameters.push_back({parameter.name.token,
                                       parameter.name.text,
                                       parameter.type,
                                       {nullptr, accept("=") ? initialiser() : nullptr},
                                       parameter.isPack,
                                       parameter.isGridConstant,
                                       parameter.span.first,
                                       {first, parameter.span.last}});
        if (onHost && is("(")) // A function, as in `void kernel(int*)`.
            at = skipGroup(at);
    }
    expect(")");
    function.isConst = accept("const");
    accept("volatile");
    accept("noexcept");
    while (onHost && (accept("mutable") || accept("override") || accept("final"))) {
    }
    attributes(result.attributes);
    if (accept("->"))
        result.type = typeName();
    functionBody(function);
}

// function-body: '=' 'default' | (':' identifier list (',' ...)*)? compound
void Parser::functionBody(FunctionSyntax& function) {
    if (accept("="))
        function.isDefaulted = advance().is("default");
    for (bool more = accept(":"); more; more = accept(",")) {
        const Token* field = &expectName("a member's name");
        if (onHost && is("<"))
            at = skipAngles(at);
        if (!is("(") && !is("{"))
            expected("'('");
        function.memberInitialisers.emplace_back(field, list());
    }
    if (!is("{"))
        return;
    function.body = at;
    // Host code only takes hints from them, and may have very many functions in one scope.
    constexpr std::ptrdiff_t kMostHostNames = 256;
    function.visibleNames.assign(
        declared.end() -
            (onHost ? std::min(std::ssize(declared), kMostHostNames) : std::ssize(declared)),
        declared.end());
    at = closingBracket(at);
    advance();
}

} // namespace warpscope::source
