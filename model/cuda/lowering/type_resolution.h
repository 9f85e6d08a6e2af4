#pragma once

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// Resolves a type in the current scope, and declares the struct or enum that it defines. `auto`
/// is deduced from `initialiser`.
CType resolveType(Context& c, const TypeSyntax& syntax, const Value* initialiser = nullptr);
/// The same, for a declarator whose declaration's base type has been resolved already.
CType resolveDeclared(Context& c, const TypeSyntax& syntax, const TypeSyntax& baseSyntax,
                      const CType& base);
bool mentionsAuto(const TypeSyntax& syntax);
/// `T&`, and not `const T&`.
bool isWritableReference(const TypeSyntax& syntax);
/// Throws unless objects of the type have a size.
void requireComplete(const Context& c, const CType& type, const Token& at);
/// The larger of the type's own alignment and those that are asked for.
std::uint64_t alignmentFor(Context& c, const CType& type, const Declaration& declaration,
                           const Declarator& declarator);
/// The type that a typedef names, with any alignment that its attributes give it.
CType alignedByTypedef(Context& c, CType type, const Declaration& declaration,
                       const Declarator& declarator);

/// The vector types, __half and __nv_bfloat16.
const std::vector<std::string>& builtInTypeNames();
std::optional<CType> builtInType(Context& c, const std::string& name);

} // namespace warpscope::source
