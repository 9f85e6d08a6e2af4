#include "model/cuda/lowering/names.h"

#include "model/cuda/lowering/declarations.h"
#include "model/cuda/lowering/textures.h"
#include "model/cuda/lowering/type_resolution.h"
#include "model/cuda/preprocess/prelude.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

Scope& namespaceAt(Context& c, Scope& root, std::string_view path) {
    Scope* scope = &root;
    for (; !path.empty(); path.remove_prefix(path.find("::") + 2)) {
        const std::string name(path.substr(0, path.find("::")));
        Symbol& symbol = scope->symbols[name];
        if (symbol.scope == nullptr) {
            symbol = {Symbol::Kind::Namespace, {}, &c.names.newScope(scope)};
            symbol.scope->path = scope->path + name + "::";
        }
        scope = symbol.scope;
    }
    return *scope;
}

void fileItem(Context& c, const Item& item) {
    Scope& scope = scopeOfItem(c, item);
    const auto file = [&](const std::string& name, bool isType) {
        // A member defined outside its struct is filed under "Struct::".
        const std::string_view word = unqualified(name);
        scope.pending[word == name ? name : name.substr(0, name.size() - word.size())].push_back(
            &item);
        if (word != name)
            return;
        c.syntax.fileNames.isType[name] = isType;
        if (item.isTemplate)
            c.syntax.fileNames.templates.insert(name);
        else if (item.kind == Item::Kind::Data)
            c.syntax.fileNames.templates.erase(name);
    };
    for (const std::string& name : item.valueNames)
        file(name, false);
    for (const std::string& name : item.typeNames)
        file(name, true);
    // The specialisations of `template <class T> struct Box;` need its parameters.
    if (item.isTemplate && item.end - item.begin > 3 && item.end[-1].is(";") &&
        isOneOf(item.end[-3].text, {"struct", "class", "union"}))
        file(item.end[-2].text, true);
}

void declareItem(Context& c, Scope& scope, const Item& item) {
    const Descent descent(c, *item.begin);
    const Detached detached(c);
    const Override inScope(c.scope, &scope);
    const Override outsideFunctions(c.frame, nullptr);
    if (const std::optional<TextureReferences> references = textureReferencesIn(item))
        return declareTextureReferences(c, *references);
    declare(c, *c.syntax.parserAt(item.begin).declaration());
}

Symbol* findOwn(Context& c, Scope& scope, const std::string& name) {
    if (!scope.pending.empty())
        declarePending(c, scope, name);
    if (&scope == c.names.preludeScope && !scope.symbols.contains(name))
        if (const std::optional<CType> type = builtInType(c, name))
            scope.symbols[name] = {Symbol::Kind::Type, {.type = *type}};
    const auto found = scope.symbols.find(name);
    return found == scope.symbols.end() ? nullptr : &found->second;
}

Symbol* lookupQualified(Context& c, std::string_view name) {
    const std::string word(unqualified(name));
    const std::string_view qualifier = name.substr(0, name.size() - word.size() - 2);
    if (qualifier.empty()) {
        const Override global(c.scope, c.names.fileScope);
        return lookup(c, word);
    }
    if (withoutStd(name) == word)
        return findIn(c, *c.names.preludeScope, word);
    const Descent descent(c, *preludeItems().front().begin);
    for (const Symbol* outer : lookupAll(c, qualifier))
        if (outer->scope != nullptr && outer->kind != Symbol::Kind::Template)
            if (Symbol* found = findIn(c, *outer->scope, word))
                return found;
    return nullptr;
}

} // namespace

Scope& scopeOfItem(Context& c, const Item& item) {
    return namespaceAt(
        c, item.begin->file == kPreludeFile ? *c.names.preludeScope : *c.names.fileScope,
        item.scope);
}

void registerItems(Context& c) {
    for (const std::string& name : builtInTypeNames())
        c.syntax.fileNames.isType[name] = true;
    for (const char* trait : {"is_same", "is_same_v", "is_integral_v", "is_floating_point_v"})
        c.syntax.fileNames.templates.insert(trait);
    for (const Item& item : preludeItems())
        fileItem(c, item);
    for (const Item& item : c.unit.items)
        fileItem(c, item);
    // Most using directives name host libraries, which are not there.
    for (const Item& item : c.unit.items)
        if (item.kind == Item::Kind::Using)
            succeeds([&] { declareItem(c, scopeOfItem(c, item), item); });
}

void declarePending(Context& c, Scope& scope, const std::string& name) {
    const auto found = scope.pending.find(name);
    if (found == scope.pending.end())
        return;
    for (const Item* item : found->second) {
        if (!c.names.declaredItems.insert(item).second)
            continue;
        try {
            declareItem(c, scope, *item);
        } catch (const InputError& error) {
            if (item->kind == Item::Kind::Data || error.kind == InputError::Kind::Limit) {
                c.names.declaredItems.erase(item); // The next lookup fails in the same way.
                throw;
            }
            Symbol& overloads = scope.symbols[name];
            overloads.kind = Symbol::Kind::Functions;
            overloads.failure = std::make_shared<const InputError>(error);
        }
    }
}

Symbol* findIn(Context& c, Scope& scope, const std::string& name) {
    Symbol* found = findOwn(c, scope, name);
    for (std::size_t k = 0; found == nullptr && k < scope.usedNamespaces.size(); ++k)
        found = findOwn(c, *scope.usedNamespaces[k], name);
    return found;
}

Symbol* lookup(Context& c, std::string_view name) {
    if (unqualified(name) != name)
        return lookupQualified(c, name);
    const std::string word(name);
    for (Scope* scope = c.scope; scope != nullptr; scope = scope->parent)
        if (Symbol* found = findIn(c, *scope, word))
            return found;
    return nullptr;
}

std::vector<Symbol*> lookupAll(Context& c, std::string_view name) {
    std::vector<Symbol*> meanings;
    const std::string word(name);
    if (unqualified(name) != name)
        meanings.push_back(lookupQualified(c, name));
    else
        for (Scope* scope = c.scope; scope != nullptr; scope = scope->parent)
            meanings.push_back(findIn(c, *scope, word));
    std::erase(meanings, nullptr);
    return meanings;
}

std::string_view withoutStd(std::string_view name) {
    for (const std::string_view prefix : {"::", "cuda::std::", "std::"})
        if (name.starts_with(prefix))
            name.remove_prefix(prefix.size());
    return name;
}

std::vector<std::string> visibleNames(const Context& c) {
    std::vector<std::string> names{"threadIdx", "blockIdx", "blockDim", "gridDim"};
    for (const Scope* scope = c.scope; scope != nullptr && scope != c.names.preludeScope;
         scope = scope->parent) {
        for (const auto& entry : scope->symbols)
            names.push_back(entry.first);
        for (const auto& entry : scope->pending)
            names.push_back(entry.first);
    }
    std::ranges::sort(names);
    return names;
}

void failUndeclared(const Context& c, const Name& name, const std::string& kind,
                    std::initializer_list<const char*> commonNames) {
    const std::string& text = name.text;
    const std::string what = fmt::format("The {} {}", kind, inQuotes(text));
    const auto startsWithAny = [&](std::initializer_list<std::string_view> prefixes) {
        return std::ranges::any_of(prefixes,
                                   [&](std::string_view each) { return text.starts_with(each); });
    };
    if (unqualified(text) != text ||
        startsWithAny({"cuda", "CU", "curand", "texture", "tex1D", "tex2D", "tex3D", "surf1D",
                       "surf2D", "surf3D"}))
        failUnsupported(c, *name.token, what);
    std::vector<std::string> known = visibleNames(c);
    known.insert(known.end(), commonNames.begin(), commonNames.end());
    const std::string hint = didYouMean(text, known);
    if (!hint.empty() && !c.unit.lacksHeader)
        fail(c, *name.token, fmt::format("There is no {} {}.{}", kind, inQuotes(text), hint));
    failUnsupported(c, *name.token,
                    what + (c.unit.lacksHeader ? " is in a header that was not found, or"
                                               : " is not declared, or"));
}

void declareValue(Context& c, const std::string& name, Value value) {
    c.scope->symbols[name] = {Symbol::Kind::Variable, std::move(value)};
}

void declareType(Context& c, const std::string& name, CType type, Scope* members) {
    if (type.isRecord())
        members = type.record->scope;
    c.scope->symbols[name] = {Symbol::Kind::Type, {.type = std::move(type)}, members};
}

} // namespace warpscope::source
