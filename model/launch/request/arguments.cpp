#include "model/launch/request/arguments.h"

#include "model/base/wording.h"
#include "model/cuda/lowering/constants.h"
#include "model/cuda/lowering/conversions.h"
#include "model/cuda/lowering/expressions.h"
#include "model/cuda/lowering/objects.h"
#include "model/cuda/lowering/storage.h"
#include "model/launch/request/implied_buffers.h"
#include "model/launch/request/tensor_maps.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace warpscope::source {
namespace {

CType elementFor(const CType& pointer) {
    const CType& pointee = *pointer.element;
    return pointee.isVoid() || sizeOf(pointee) == 0 ? CType::of(ir::Type::U8) : pointee;
}

class ArgumentBinder {
public:
    ArgumentBinder(Context& c, const LaunchRequest& request, PlannedLaunch& planned)
        : c(c), request(request), planned(planned) {}

    void bind(const KernelParameter& parameter, int index) {
        if (!parameter.type)
            return;
        const Argument argument =
            index < std::ssize(request.arguments) ? request.arguments[index] : Argument{};
        std::optional<Value> value = mapFromLine(parameter, argument);
        if (!value)
            value = knownValue(parameter, argument);
        zeroOf(c, *parameter.type, spanOf(*parameter.token)); // Refuses a struct that is too large.
        const std::vector<ScalarPart> scalars = scalarPartsOf(*parameter.type);
        for (std::size_t k = 0; k < scalars.size(); ++k) {
            if (scalars[k].path.ends_with(kTensorWord) && k + kTensorMapWords <= scalars.size()) {
                if (!value)
                    value = Value{Value::Kind::Temporary, *parameter.type,
                                  std::vector(scalars.size(), Operand::reg(0))};
                placeTensor(std::span(value->parts).subspan(k, kTensorMapWords), parameter);
            }
            const CType& type = scalars[k].type;
            ParameterSlot slot{parameter.name + scalars[k].path,
                               index,
                               scalars[k].offsetBytes,
                               type.scalar,
                               std::nullopt,
                               c.unit.inputRange(*parameter.token)};
            if (type.isPointer())
                slot.pointee = pointeeOf(type);
            const HostPart host =
                argument.hostParts.size() == scalars.size() ? argument.hostParts[k] : HostPart{};
            const bool replaced = scalars.size() > 1 && !type.isPointer() &&
                                  request.origin == LaunchRequest::Origin::HostCode &&
                                  c.unit.inputs.given().contains(inputNameOf(slot.name));
            const bool known = value && !value->parts[k].isRegister() && !replaced;
            const Operand operand =
                known ? value->parts[k] : assumed(slot, type, parameter, host.buffer);
            if (known && host.isAssumed && type.isInteger())
                c.unit.inputs.assume(inputNameOf(slot.name),
                                     static_cast<std::int64_t>(operand.bits), host.alternatives,
                                     slot.range);
            if (operand.kind == Operand::Kind::Pointer && arrayOf(operand) < c.memory.arrays.size())
                c.unit.arraysOfParameters.emplace(slot.name, arrayOf(operand));
            planned.launch.arguments.push_back(operand);
            planned.kernel.scalars.push_back(std::move(slot));
        }
    }

    void finishBuffers(bool hostShape) {
        placeTensorsOfMapsInMemory();
        planned.gaps.buffers = finishImpliedBuffers(c, madeBuffers, hostShape && hostNumbers);
        planned.textures = request.textures;
        for (KnownTexture& texture : planned.textures)
            if (const auto found = byAllocation.find(texture.allocation);
                texture.allocation != nullptr && found != byAllocation.end())
                texture.buffer = madeBuffers[found->second].array;
    }

private:
    /// A `//@ tensormap` line has the name of the parameter or of its argument.
    std::optional<Value> mapFromLine(const KernelParameter& parameter, const Argument& argument) {
        if (!isTensorMap(*parameter.type))
            return std::nullopt;
        std::optional<ir::TensorMap> map =
            argument.expr != nullptr ? tensorMapNamed(c, argument.expr->name.text) : std::nullopt;
        map = map ? map : tensorMapNamed(c, parameter.name);
        if (!map)
            return std::nullopt;
        Value value{Value::Kind::Temporary, *parameter.type};
        for (const std::uint64_t word : std::bit_cast<TensorMapWords>(*map))
            value.parts.push_back(
                {value.parts.empty() ? Operand::Kind::Pointer : Operand::Kind::Constant, word});
        return value;
    }

    /// The pointer that the map's mark stands for, or null.
    Operand tensorOf(const ir::TensorMap& map, const std::string& name, const SourceRange& range) {
        const std::optional<std::size_t> index = tensorMarkedBy(map.pointer);
        if (!index || *index >= request.tensors.size())
            return {};
        const HostBuffer& host = request.tensors[*index];
        return bufferFor({.name = host.name.empty() ? name + ".tensor" : host.name, .range = range},
                         CType::pointerTo(CType::of(map.scalar())), host);
    }

    /// No guess at a map could be trusted, so one that is not known in full becomes all zeros.
    void placeTensor(std::span<Operand> words, const KernelParameter& parameter) {
        TensorMapWords bits{};
        std::ranges::transform(words, bits.begin(), &Operand::bits);
        if (std::ranges::any_of(words, &Operand::isRegister))
            std::ranges::fill(words, Operand{});
        else if (words[0].kind != Operand::Kind::Pointer)
            words[0] = tensorOf(std::bit_cast<ir::TensorMap>(bits), parameter.name,
                                c.unit.inputRange(*parameter.token));
    }

    /// Host code may copy maps to a buffer or a symbol. Returns the arrays of their tensors.
    std::vector<ir::ArrayId> placeTensors(Fill& fill, const std::string& name) {
        constexpr std::size_t kBytesSearched = 64 << 10;
        constexpr std::size_t kMapAlignment = 64;
        std::vector<std::byte> start(kBytesSearched);
        fill(0, start);
        std::vector<ir::ArrayId> tensors;
        for (std::size_t at = 0; at + ir::kTensorMapBytes <= start.size(); at += kMapAlignment) {
            ir::TensorMap map;
            std::memcpy(&map, &start[at], sizeof map);
            if (const Operand tensor = tensorOf(map, name, request.range); tensor.bits != 0) {
                std::memcpy(&start[at], &tensor.bits, sizeof tensor.bits);
                tensors.push_back(arrayOf(tensor));
            }
        }
        if (!tensors.empty())
            fill = [rest = fill, start = std::move(start)](std::uint64_t offset,
                                                           std::span<std::byte> bytes) {
                rest(offset, bytes);
                if (offset < start.size())
                    std::copy_n(&start[offset],
                                std::min<std::uint64_t>(bytes.size(), start.size() - offset),
                                bytes.begin());
            };
        return tensors;
    }

    void placeTensorsOfMapsInMemory() {
        if (request.tensors.empty())
            return;
        for (const ImpliedBuffer& buffer : std::vector(madeBuffers)) {
            // Copies, since placing a tensor adds to the arrays.
            ir::Array array = c.memory.arrays[buffer.array];
            if (array.fill && !ir::isFloat(array.elementType)) {
                array.pointees = placeTensors(array.fill, array.info.name);
                c.memory.arrays[buffer.array] = std::move(array);
            }
        }
        for (auto& [name, fill] : c.unit.host.symbolValues)
            placeTensors(fill, name);
    }

    /// A -D for a parameter replaces its argument, unless launches use that name for themselves.
    bool replacesArgument(const std::string& name, const Argument& argument) const {
        if (!c.unit.inputs.given().contains(name))
            return false;
        const auto isIt = [&](const Token& token) { return token.is(name); };
        if (argument.expr == nullptr || request.origin == LaunchRequest::Origin::HostCode)
            return !argument.value || argument.expr == nullptr ||
                   std::none_of(argument.expr->span.first, argument.expr->span.last + 1, isIt);
        return std::ranges::none_of(c.unit.directives, [&](const Directive& directive) {
            return isOneOf(directive.name, {"launch", "buffer"}) &&
                   std::ranges::any_of(directive.tokens(), isIt);
        });
    }

    /// The name of a `//@ texture` line also serves as its handle.
    bool isTexture(const Value& value) const {
        return !value.parts.empty() && value.parts[0].kind == Operand::Kind::Pointer &&
               arrayOf(value.parts[0]) < c.memory.arrays.size() &&
               !c.memory.arrays[arrayOf(value.parts[0])].textures.empty();
    }

    std::optional<Value> knownValue(const KernelParameter& parameter, const Argument& argument) {
        const CType& type = *parameter.type;
        const bool written =
            request.origin == LaunchRequest::Origin::Directive && argument.expr != nullptr;
        std::optional<Value> value = argument.value;
        if (type.isScalar() && !parameter.takesAnyPointer &&
            replacesArgument(parameter.name, argument)) {
            value = givenValue(c, parameter.name, *parameter.token);
            hostNumbers = false;
        }
        if (!value && written) {
            if (type.isPointer() && argument.expr->kind == Expr::Kind::Name)
                failWithoutBuffer(*argument.expr);
            value = lower(c, *argument.expr);
        }
        if (!value || (!written && type.isRecord() && sameType(value->type, type)))
            return value;
        if (!written && !value->isConstant())
            return std::nullopt;
        const bool anyPointer =
            decayed(value->type).isPointer() && (type.isPointer() || parameter.takesAnyPointer ||
                                                 (sizeOf(type) == 8 && isTexture(*value)));
        std::optional<Value> converted;
        const auto conversion = [&] {
            converted = constantValue(
                c,
                [&] {
                    return convert(c, *value, type,
                                   anyPointer ? Conversion::Cast : Conversion::Implicit);
                },
                "A launch's argument");
        };
        written ? conversion() : static_cast<void>(succeeds(conversion));
        if (converted && request.origin == LaunchRequest::Origin::HostCode && type.isInteger())
            offerSlider(parameter, argument, static_cast<std::int64_t>(converted->parts[0].bits));
        return converted;
    }

    /// The slider goes to the host's variable if there is one, so that the grid follows it.
    /// Otherwise it goes to the parameter, unless its name means something else in the argument, or
    /// a macro there has a slider of its own.
    void offerSlider(const KernelParameter& parameter, const Argument& argument,
                     std::int64_t value) const {
        const Expr* expr = argument.expr;
        const auto isItsHandle = [&](const KnownTexture& each) {
            return !each.isReference && std::cmp_equal(each.texture.handle, value);
        };
        if (expr == nullptr || expr->span.first->file != 0 ||
            std::ranges::any_of(request.textures, isItsHandle) ||
            (argument.hostParts.size() == 1 && argument.hostParts[0].isAssumed))
            return;
        const auto takesItsPlace = [&](const Token& token) {
            return token.fromMacro || token.is(parameter.name);
        };
        if (expr->kind == Expr::Kind::Name)
            c.unit.inputs.offer(expr->name.text, value, Parameter::Origin::Constant,
                                expr->sign->range);
        else if (!parameter.name.empty() &&
                 std::none_of(expr->span.first, expr->span.last + 1, takesItsPlace))
            c.unit.inputs.offer(parameter.name, value, Parameter::Origin::Constant,
                                expr->span.first->range);
    }

    [[noreturn]] void failWithoutBuffer(const Expr& name) const {
        std::vector<std::string> buffers;
        for (const auto& entry : c.names.bufferScope->symbols)
            buffers.push_back(entry.first);
        std::ranges::sort(buffers);
        fail(c, name.span,
             fmt::format("There is no buffer {}.{} Declare one with '//@ buffer float {}[COUNT]'.",
                         inQuotes(name.name.text), didYouMean(name.name.text, buffers),
                         clipped(name.name.text, 60)));
    }

    Operand assumed(const ParameterSlot& slot, const CType& type, const KernelParameter& parameter,
                    const HostBuffer& host) {
        if (type.isPointer())
            return bufferFor(slot, type, host);
        hostNumbers = hostNumbers && !type.isInteger();
        if (const std::string name = inputNameOf(slot.name); c.unit.inputs.given().contains(name)) {
            Token token = *parameter.token;
            token.text = name;
            return convert(c, *givenValue(c, name, *c.syntax.keep({token, {}})), type).parts[0];
        }
        planned.gaps.arguments.push_back(planned.launch.arguments.size());
        return {};
    }

    /// Host code may pass one buffer twice, and a buffer line may use the host's name for it.
    Operand bufferFor(const ParameterSlot& slot, const CType& pointer, const HostBuffer& host) {
        for (const std::string& name : {slot.name, host.name})
            if (const Value* buffer = bufferNamed(c, name))
                return Operand::pointer(arrayOf(buffer->parts[0]), host.offsetBytes);
        const auto [entry, added] = byAllocation.try_emplace(host.identity, madeBuffers.size());
        if (added || host.identity == nullptr) {
            entry->second = madeBuffers.size();
            madeBuffers.push_back(makeImpliedBuffer(c, slot, elementFor(pointer), host));
        }
        return Operand::pointer(madeBuffers[entry->second].array, host.offsetBytes);
    }

    Context& c;
    const LaunchRequest& request;
    PlannedLaunch& planned;
    std::map<const void*, std::size_t> byAllocation;
    std::vector<ImpliedBuffer> madeBuffers;
    bool hostNumbers = true; ///< Every integer argument is the one that host code passes.
};

} // namespace

std::string inputNameOf(std::string path) {
    std::ranges::replace_if(
        path, [](char letter) { return letter == '.' || letter == '['; }, '_');
    std::erase(path, ']');
    return path;
}

ElementType pointeeOf(const CType& pointer) {
    const CType element = decayed(innermost(elementFor(pointer)));
    return {nameOf(element), static_cast<int>(sizeOf(element)), firstScalarOf(element)};
}

void bindArguments(Context& c, std::span<const KernelParameter> parameters,
                   const LaunchRequest& request, bool hostShape, PlannedLaunch& planned) {
    const Override scope(c.scope, c.names.bufferScope);
    ArgumentBinder binder(c, request, planned);
    for (std::size_t k = 0; k < parameters.size(); ++k)
        binder.bind(parameters[k], static_cast<int>(k));
    binder.finishBuffers(hostShape);
    for (const Argument& argument : request.arguments)
        planned.tensorSizes.push_back(argument.tensorSizes);
}

} // namespace warpscope::source
