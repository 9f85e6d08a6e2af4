#include "model/cuda/lowering/kernel.h"

#include "model/cuda/lowering/calls.h"
#include "model/cuda/lowering/constants.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/lowering/objects.h"
#include "model/cuda/lowering/register_arrays.h"
#include "model/cuda/lowering/storage.h"
#include "model/cuda/lowering/type_resolution.h"

namespace warpscope::source {
namespace {

void declareKernelParameter(Context& c, const ParameterSyntax& syntax) {
    const Span span = spanOf(*syntax.token);
    const CType type = parameterType(c, syntax);
    if (type.isReference)
        failUnsupported(c, *syntax.token, "A kernel parameter that is a reference");
    requireComplete(c, type, *syntax.token);
    Value passed = zeroOf(c, type, span);
    const Value object = makeObject(c, type, &syntax, span, syntax.token);
    const std::vector<ScalarPart> scalars = scalarPartsOf(type);
    for (std::size_t k = 0; k < passed.parts.size(); ++k) {
        passed.parts[k] = object.kind == Value::Kind::Registers
                              ? object.parts[k]
                              : Operand::reg(c.code.newRegister());
        const auto reg = static_cast<ir::Reg>(passed.parts[k].bits);
        c.code.kernel.parameters.push_back(reg);
        // The compiler heeds no __restrict__ on a struct's member.
        if (const CType& part = scalars[k].type; part.isPointer())
            c.code.kernel.pointers.push_back(
                {reg, std::max<std::uint32_t>(alignmentOf(*part.element), 1), type.isRestrict});
    }
    if (object.kind == Value::Kind::Memory)
        write(c, object, passed);
    declareValue(c, syntax.name, object);
}

void attemptKernel(Context& c, const Instance& instance) {
    c.restartCode();
    Frame frame{instance.function, instance.bound.arguments};
    frame.returnType = CType{};
    const Override inFrame(c.frame, &frame);
    const Override inScope(c.scope, &c.newScope(instance.bound.scope));
    for (const ParameterSyntax& parameter : instance.function->syntax().parameters)
        declareKernelParameter(c, parameter);
    lowerBody(c);
}

/// Throws the first error, and adds the others to the diagnostics.
void attemptUntilSettled(Context& c, const Instance& instance) {
    const Override collecting(c.errors, std::vector<InputError>{});
    try {
        do
            attemptKernel(c, instance);
        while (c.errors->empty() && std::exchange(c.storage.tryAgain, false));
    } catch (const InputError&) {
        if (c.errors->empty())
            throw;
    }
    if (c.errors->empty())
        return;
    for (const InputError& error : std::span(*c.errors).subspan(1))
        c.unit.diagnostics.push_back(error.diagnostic);
    throw InputError(c.errors->front());
}

/// The first argument of __launch_bounds__, on the kernel's definition or its prototype, or zero.
std::uint64_t launchBoundOf(Context& c, const Instance& instance) {
    const Override inScope(c.scope, instance.bound.scope);
    const Token* body = instance.function->syntax().body;
    const auto definition = std::ranges::find(c.unit.items, body, &Item::body);
    if (definition == c.unit.items.end())
        return 0;
    for (const Item& item : c.unit.items) {
        const bool prototype = item.kind == Item::Kind::Kernel && item.body == nullptr &&
                               item.valueNames == definition->valueNames &&
                               item.scope == definition->scope;
        if (!prototype && item.body != body)
            continue;
        const Token* end = prototype ? item.end : body;
        const Token* bounds = std::ranges::find(item.begin, end, "__launch_bounds__", &Token::text);
        if (bounds == end || !bounds[1].is("("))
            continue;
        const Override nothingAssumed(c.onHost, true);
        std::int64_t threads = 0;
        succeeds([&] { threads = constantInteger(c, *c.parserAt(bounds + 2).initialiser(), ""); });
        return static_cast<std::uint64_t>(std::max<std::int64_t>(threads, 0));
    }
    return 0;
}

} // namespace

ir::Kernel lowerKernel(Context& c, const Instance& instance) {
    c.storage = {};
    attemptUntilSettled(c, instance);
    tidyBlocks(c.code.kernel);
    placeThreadArrays(c);
    ir::Kernel kernel = std::move(c.code.kernel);
    c.restartCode();
    kernel.mostThreads = launchBoundOf(c, instance);
    tidySites(kernel);
    layOutKernelArrays(c, kernel);
    return kernel;
}

} // namespace warpscope::source
