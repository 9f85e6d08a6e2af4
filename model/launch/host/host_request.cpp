#include "model/launch/host/host_request.h"

#include "model/launch/host/host_fill.h"
#include "model/launch/request/implied_buffers.h"
#include "model/tokens/words.h"

namespace warpscope::source::host {
namespace {

bool isReal(const HostValue& value) {
    return isKind(value.type, HostType::Kind::Number) && ir::isFloat(value.scalar());
}

/// `in` for `in`, `(float*)in`, `in + 3` or `&in[3]`.
std::string pointerNameIn(const Expr* expr) {
    while (expr != nullptr && expr->kind != Expr::Kind::Name && expr->kind != Expr::Kind::Member &&
           !expr->operands.empty())
        expr = expr->kind == Expr::Kind::Call ? nullptr : expr->operands[0];
    return expr != nullptr ? expr->name.text : "";
}

/// Pasted code leaves out its allocations, so a null pointer in a variable counts only where the
/// launch also has one that is allocated.
bool passesNull(const HostLaunch& launch, const LaunchArgument& argument,
                const HostValue& pointer) {
    if (!pointer.is(HostValue::Kind::Pointer) || pointer.cell != nullptr ||
        pointer.doubt.isSerious())
        return false;
    return (argument.expr != nullptr && argument.expr->span.last->is("nullptr")) ||
           (!doubtOf(launch).isSerious() && !launch.standing.isRuledOut() &&
            std::ranges::any_of(launch.arguments, [](const LaunchArgument& other) {
                return std::ranges::any_of(
                    other.parts, [](const LaunchPart& part) { return part.bytes.has_value(); });
            }));
}

HostBuffer bufferOf(Context& c, const LaunchPart& part) {
    const HostValue& pointer = part.value;
    HostBuffer buffer{.bytes = part.bytes};
    if (pointer.type != nullptr && pointer.type->device && !pointer.type->device->element->isVoid())
        buffer.element = *pointer.type->device->element;
    // A pointer whose offset is not known gets a buffer of its own.
    if (pointer.offset.isFixed() && buffer.element) {
        buffer.identity = pointer.cell;
        buffer.offsetBytes = pointer.offset.bytes;
    } else if (pointer.offset == Offset{}) {
        buffer.identity = pointer.cell;
    }
    if (part.contents != nullptr && buffer.identity != nullptr) {
        buffer.values = fillOf(c, *part.contents);
        buffer.filledAt = part.contents->place;
        buffer.varies = part.contents->varies();
    }
    return buffer;
}

Argument argumentOf(Context& c, const HostLaunch& launch, std::size_t index,
                    std::span<const HostLaunch* const> rivals) {
    const LaunchArgument& passed = launch.arguments[index];
    Argument argument{.type = passed.type != nullptr ? passed.type->device : std::nullopt,
                      .expr = passed.expr,
                      .tensorSizes = passed.tensorSizes};
    if (argument.type && argument.type->isPointer() && argument.type->element->isVoid())
        argument.type.reset();
    const bool isStruct = argument.type && argument.type->isRecord();
    if (passed.parts.size() != (isStruct ? scalarCountOf(*argument.type) : 1))
        return argument;
    const std::vector<ScalarPart> scalars =
        isStruct ? scalarPartsOf(*argument.type) : std::vector<ScalarPart>();
    Value value{
        Value::Kind::Temporary, argument.type.value_or(CType::pointerTo({})), {}, launch.span};
    for (std::size_t k = 0; k < passed.parts.size(); ++k) {
        const HostValue& part = passed.parts[k].value;
        HostPart& known = argument.hostParts.emplace_back();
        const bool number = part.is(HostValue::Kind::Number) &&
                            (!isStruct || scalars[k].type.scalar == part.scalar());
        // A register that nothing sets stands for an unknown member.
        value.parts.push_back(number || passesNull(launch, passed, part)
                                  ? Operand::constant(number ? part.bits : 0)
                                  : Operand::reg(0));
        if (part.is(HostValue::Kind::Pointer))
            known.buffer = bufferOf(c, passed.parts[k]);
        if (!isStruct && !number)
            known.buffer.name = pointerNameIn(passed.expr);
        for (const HostLaunch* rival : rivals)
            if (index < rival->arguments.size() && k < rival->arguments[index].parts.size())
                if (const auto other = rival->arguments[index].parts[k].value.asInteger();
                    other && number && other != part.asInteger() &&
                    std::ranges::count(known.alternatives, *other) == 0)
                    known.alternatives.push_back(*other);
        known.isAssumed =
            part.asInteger() && (part.doubt.isSerious() || !known.alternatives.empty());
    }
    if (isStruct || !value.parts[0].isRegister())
        argument.value = std::move(value);
    return argument;
}

KnownTexture knownTextureOf(Context& c, const HostTexture& made) {
    const LaunchPart& memory = made.memory;
    KnownTexture known{.name = made.name,
                       .isReference = made.isReference,
                       .isFromHost = true,
                       .isSampledAsGiven = made.isSampledAsGiven,
                       .texture = made.texture,
                       .allocation = memory.value.cell,
                       .range = placeOf(c, made.madeAt)};
    if (memory.bytes > 0 && static_cast<std::uint64_t>(*memory.bytes) <= kMaxArrayBytes)
        known.bytes = *memory.bytes;
    if (memory.contents != nullptr)
        known.values = fillOf(c, *memory.contents);
    return known;
}

/// Gives a device variable what host code copied into it, unless a buffer line or -D sets it.
void fillSymbol(Context& c, const std::string& name, const Contents& contents) {
    if (bufferNamed(c, name) != nullptr || c.unit.inputs.given().contains(name))
        return;
    if (Fill values = fillOf(c, contents);
        values && c.unit.host.symbolValues.emplace(name, std::move(values)).second)
        noteFilled(c, name, *contents.place);
}

} // namespace

std::optional<Dim3> shapeOf(const std::array<HostValue, 3>& sides) {
    if (!std::ranges::all_of(sides, [](const HostValue& side) { return side.asInteger() > 0; }))
        return std::nullopt;
    return Dim3{sides[0].bits, sides[1].bits, sides[2].bits};
}

Doubt doubtOf(const std::array<HostValue, 3>& sides) {
    Doubt doubt;
    for (const HostValue& side : sides)
        doubt.add(side.doubt);
    return doubt;
}

Doubt doubtOf(const HostLaunch& launch) {
    Doubt doubt = doubtOf(launch.block);
    for (const Doubt& each : {doubtOf(launch.grid), launch.standing.reach, launch.kernel.doubt,
                              launch.sharedBytes.doubt})
        doubt.add(each);
    if (launch.kernel.is(HostValue::Kind::Function))
        for (const HostValue& each : launch.kernel.function->templateArguments)
            doubt.add(each.doubt);
    for (const LaunchArgument& argument : launch.arguments)
        for (const LaunchPart& part : argument.parts)
            if (part.value.asInteger())
                doubt.add(part.value.doubt);
    return doubt;
}

bool knowsArguments(const HostLaunch& launch) {
    const auto isKnown = [](const HostValue& value) {
        return value.is(HostValue::Kind::Pointer) ? value.offset.isFixed()
               : value.is(HostValue::Kind::Type)
                   ? value.type != nullptr
                   : value.is(HostValue::Kind::Number) || isReal(value);
    };
    return launch.kernel.is(HostValue::Kind::Function) && isKnown(launch.sharedBytes) &&
           std::ranges::all_of(launch.kernel.function->templateArguments, isKnown) &&
           std::ranges::all_of(launch.arguments, [&](const LaunchArgument& argument) {
               return std::ranges::all_of(argument.parts, isKnown, &LaunchPart::value);
           });
}

LaunchRequest requestOf(Context& c, const HostLaunch& launch, const std::string& kernel,
                        std::span<const HostLaunch* const> rivals) {
    LaunchRequest request{.origin = LaunchRequest::Origin::HostCode,
                          .kernel = kernel,
                          .grid = shapeOf(launch.grid),
                          .block = shapeOf(launch.block)};
    request.token = launch.span.first;
    request.range = placeOf(c, launch.span);
    if (launch.sharedBytes.asInteger() >= 0)
        request.sharedBytes = launch.sharedBytes.bits;
    for (const HostValue& each : launch.kernelName() == kernel
                                     ? launch.kernel.function->templateArguments
                                     : std::vector<HostValue>()) {
        std::optional<TemplateValue>& value = request.templateValues.emplace_back();
        if (each.is(HostValue::Kind::Type) && each.type != nullptr && each.type->device)
            value = TemplateValue{true, {.type = *each.type->device}};
        else if (each.is(HostValue::Kind::Number))
            value = TemplateValue{
                false, Value::of(each.scalar(), Operand::constant(each.bits), launch.span)};
    }
    for (std::size_t k = 0; k < launch.arguments.size(); ++k)
        request.arguments.push_back(argumentOf(c, launch, k, rivals));
    if (launch.cluster)
        request.cluster = shapeOf(*launch.cluster);
    for (const auto& [name, start] : launch.tensors) {
        HostBuffer& tensor = request.tensors.emplace_back(bufferOf(c, start));
        tensor.name = name;
        tensor.element.reset(); // The map says what it is.
    }
    for (const HostTexture& made : launch.textures)
        request.textures.push_back(knownTextureOf(c, made));
    if (launch.symbols.empty())
        return request;
    const std::vector<bool> needed = itemsNeeded(c.unit.items, {std::string(unqualified(kernel))});
    for (std::size_t k = 0; k < needed.size() && followsHostBuffers(c.unit); ++k)
        for (const std::string& name :
             needed[k] ? std::span(c.unit.items[k].valueNames) : std::span<const std::string>())
            if (const auto found = launch.symbols.find(name); found != launch.symbols.end())
                fillSymbol(c, name, *found->second);
    return request;
}

} // namespace warpscope::source::host
