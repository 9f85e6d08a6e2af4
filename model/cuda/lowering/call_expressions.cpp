#include "model/cuda/lowering/call_expressions.h"

#include "model/cuda/lowering/calls.h"
#include "model/cuda/lowering/conversions.h"
#include "model/cuda/lowering/expressions.h"
#include "model/cuda/lowering/intrinsics.h"
#include "model/cuda/lowering/missing_functions.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/preprocess/prelude.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

/// The functions of a name that are visible here or lie beside the arguments' structs.
Overloads overloadsNamed(Context& c, const std::string& name, std::span<const Value> arguments) {
    Overloads overloads;
    for (const Symbol* symbol : lookupAll(c, name))
        overloads.add(symbol);
    for (const Value& argument : arguments) {
        if (!argument.type.isRecord())
            continue;
        Scope& around = *argument.type.record->scope->parent;
        overloads.add(findIn(c, around, name));
        if (argument.type.record->classTemplate != nullptr)
            overloads.add(findIn(c, *around.parent, name));
    }
    return overloads;
}

[[noreturn]] void failOverloads(Context& c, const Overloads& overloads, const Name& name,
                                std::span<const Value> arguments) {
    if (overloads.failure != nullptr)
        throw InputError(*overloads.failure);
    std::string declared;
    if (const Function& first = *overloads.functions[0];
        first.declaration->token->file != kPreludeFile)
        declared = fmt::format(
            " It is declared on line {} with {} parameter{}.", first.declaration->token->range.line,
            first.syntax().parameters.size(), first.syntax().parameters.size() == 1 ? "" : "s");
    fail(c, *name.token,
         fmt::format("No function {} takes {}.{}", inQuotes(name.text),
                     describeArguments(arguments), declared));
}

/// An intrinsic is one more overload of its name, which loses to a function that fits well.
std::optional<Value> intrinsicUnlessOutdone(Context& c, const IntrinsicCall& call,
                                            const std::optional<Instance>& rival) {
    if (!rival || rival->function->syntax().body == nullptr)
        return callIntrinsic(c, call);
    std::optional<Value> result;
    if (rival->cost >= kChangeOfKindCost &&
        std::ranges::none_of(call.arguments,
                             [](const Value& each) { return each.type.isRecord(); }))
        succeeds([&] { result = callIntrinsic(c, call); });
    return result;
}

Value callNamed(Context& c, const Expr& call, std::vector<Value> arguments) {
    const Name& name = call.operands[0]->name;
    Overloads overloads = overloadsNamed(c, name.text, arguments);
    const Value* self = c.frame != nullptr && c.frame->self ? &*c.frame->self : nullptr;
    const std::optional<Instance> chosen =
        chooseOverload(c, overloads, {arguments, self, evaluateTemplateArguments(c, name)});
    if (std::optional<Value> result =
            intrinsicUnlessOutdone(c, {withoutStd(name.text), arguments, call}, chosen))
        return *result;
    const bool isUndeclared =
        !chosen && overloads.functions.empty() && overloads.failure == nullptr;
    const bool lacksBody = chosen && chosen->function->syntax().body == nullptr &&
                           chosen->function->declaration->onDevice &&
                           chosen->function->owner == nullptr &&
                           !chosen->function->declaration->isKernel;
    if (isUndeclared || lacksBody)
        if (std::optional<Value> standIn = callMissingFunction(c, call, arguments, lacksBody))
            return *standIn;
    if (isUndeclared)
        failUndeclared(c, name, "function", {"__syncthreads", "__syncwarp", "atomicAdd", "printf"});
    if (!chosen && overloads.failure == nullptr &&
        overloads.functions[0]->declaration->token->file == kPreludeFile)
        failUnsupported(c, *name.token,
                        inQuotes(name.text) + " on " + describeArguments(arguments));
    if (!chosen)
        failOverloads(c, overloads, name, arguments);
    if (chosen->function->declaration->isKernel)
        fail(c, *name.token,
             inQuotes(name.text) +
                 " is a kernel, which cannot be called. Make it a __device__ function.");
    return inlineCall(c, *chosen, self != nullptr ? std::optional(*self) : std::nullopt,
                      std::move(arguments), call.span);
}

Value callMember(Context& c, const Expr& call, const Value& object, const Name& name) {
    std::vector<Value> arguments = lowerAll(c, std::span(call.operands).subspan(1));
    Overloads overloads;
    overloads.add(findIn(c, *object.type.record->scope, name.text));
    if (overloads.functions.empty()) {
        const std::string what =
            fmt::format("{} of {}", inQuotes(name.text), inQuotes(nameOf(decayed(object.type))));
        if (object.type.record->name.starts_with("cooperative_groups"))
            failUnsupported(c, *name.token, "The function " + what);
        fail(c, *name.token, "There is no member function " + what + ".");
    }
    const std::optional<Instance> chosen =
        chooseOverload(c, overloads, {arguments, &object, evaluateTemplateArguments(c, name)});
    if (!chosen)
        failOverloads(c, overloads, name, arguments);
    return inlineCall(c, *chosen, object, std::move(arguments), call.span);
}

bool namesFunction(Context& c, const Expr& callee) {
    if (callee.kind != Expr::Kind::Name)
        return false;
    const Symbol* symbol = lookup(c, callee.name.text);
    return symbol == nullptr || symbol->kind == Symbol::Kind::Functions ||
           (symbol->kind == Symbol::Kind::Variable && !symbol->value.type.isRecord());
}

} // namespace

Value lowerCall(Context& c, const Expr& call) {
    const Expr& callee = *call.operands[0];
    if (callee.kind == Expr::Kind::Member)
        return callMember(c, call, objectOfMember(c, callee), callee.name);
    if (namesFunction(c, callee))
        return callNamed(c, call, lowerAll(c, std::span(call.operands).subspan(1)));
    const Value object = lower(c, callee);
    if (!object.type.isRecord())
        fail(c, callee.span,
             inQuotes(textOf(c, callee.span)) + " is not a function. Is an operator missing?");
    return callMember(c, call, object, {"operator()", callee.sign});
}

std::optional<Value> callOperator(Context& c, const std::string& sign,
                                  const std::vector<Value>& operands, Span span) {
    if (std::ranges::none_of(operands, [](const Value& each) { return each.type.isRecord(); }))
        return std::nullopt;
    const std::string name = "operator" + sign;
    const std::span<const Value> rest = std::span(operands).subspan(1);
    Overloads members;
    if (operands[0].type.isRecord())
        members.add(findIn(c, *operands[0].type.record->scope, name));
    const std::optional<Instance> member = chooseOverload(c, members, {rest, operands.data()});
    Overloads others = overloadsNamed(c, name, operands);
    std::erase_if(others.functions, [](const Function* each) { return each->owner != nullptr; });
    const std::optional<Instance> other = chooseOverload(c, others, {operands});
    if (member && !member->function->syntax().isDefaulted &&
        (!other || member->cost <= other->cost))
        return inlineCall(c, *member, operands[0], {rest.begin(), rest.end()}, span);
    if (other)
        return inlineCall(c, *other, std::nullopt, operands, span);
    if (others.failure != nullptr && others.failure->kind == InputError::Kind::Unsupported &&
        sign != "=")
        throw InputError(*others.failure);
    return std::nullopt;
}

} // namespace warpscope::source
