// Notes each launch with its values, and forgets what its kernel may overwrite.

#include "model/launch/host/follow/follower.h"

#include "model/base/ascii.h"
#include "model/tokens/words.h"

namespace warpscope::source::host {
namespace {

constexpr std::size_t kMostLaunches = 256;
constexpr std::ptrdiff_t kMostLaunchesOfSite = 48;
constexpr std::array kPreferenceFields{&Preferences::bankSize, &Preferences::cacheConfig,
                                       &Preferences::carveOut};

/// A value in doubt may turn out to be another, so it is not the same as one that is sure.
bool surelySame(const HostValue& a, const HostValue& b) {
    return sameValue(a, b) && a.doubt.cause == b.doubt.cause;
}

/// Floats and the identity of buffers make no difference, so the steps of a solver are one launch.
bool samePart(const LaunchPart& a, const LaunchPart& b) {
    if (a.value.is(HostValue::Kind::Pointer) && b.value.is(HostValue::Kind::Pointer))
        return a.value.offset == b.value.offset && a.bytes == b.bytes;
    const bool real = isKind(a.value.type, HostType::Kind::Number) && ir::isFloat(a.value.scalar());
    return real || surelySame(a.value, b.value);
}

bool sameLaunch(const HostLaunch& a, const HostLaunch& b) {
    return surelySame(a.kernel, b.kernel) && std::ranges::equal(a.grid, b.grid, surelySame) &&
           std::ranges::equal(a.block, b.block, surelySame) &&
           a.cluster.has_value() == b.cluster.has_value() &&
           (!a.cluster || std::ranges::equal(*a.cluster, *b.cluster, surelySame)) &&
           surelySame(a.sharedBytes, b.sharedBytes) &&
           std::ranges::equal(a.arguments, b.arguments,
                              [](const LaunchArgument& x, const LaunchArgument& y) {
                                  return std::ranges::equal(x.parts, y.parts, samePart);
                              });
}

} // namespace

bool mentionsWarmUp(std::string_view text) {
    return containsAnyOf(lowercased(text), {"warm"});
}

HostValue Follower::evaluateLaunch(const Expr& expr) {
    const HostValue kernel = valueOf(*expr.operands[0]);
    std::array shape{HostValue{}, HostValue{}, HostValue::integer(0)};
    const Arguments sizes = evaluateAll(expr.operands[1]->operands);
    for (std::size_t k = 0; k < std::min(shape.size(), sizes.size()); ++k)
        shape[k] = load(sizes[k].value);
    // A kernel from a missing header cannot be one of this file's, but an unknown pointer might be.
    const Name& name = expr.operands[0]->name;
    const bool foreign =
        !kernel.is(Kind::Function) && expr.operands[0]->kind == Expr::Kind::Name && !find(name);
    launch(expr,
           foreign ? HostValue{.kind = Kind::Function,
                               .function = &callables.emplace_back(Callable{name.text, true})}
                   : kernel,
           shape, evaluateAll(expr.operands[2]->operands));
    return {};
}

bool Follower::callLaunch(const Call& call) {
    const auto field = [&](const HostValue& pointer, std::string_view name) {
        Cell* object = memory.cellAt(pointee(pointer));
        if (object != nullptr && isKind(object->type, HostType::Kind::Class))
            for (const Member& each : membersOf(*object->type))
                if (each.name == name)
                    return load(member(pointee(pointer), *each.token));
        return HostValue{};
    };
    // These take an array with a pointer to each argument.
    const auto pointedTo = [&](const HostValue& kernel, const HostValue& array) {
        const bool known = kernel.is(Kind::Function) && !kernel.function->overloads.empty();
        Arguments arguments(known ? kernel.function->overloads.back().syntax().parameters.size()
                                  : 0);
        for (std::int64_t k = 0; Passed & each : arguments) {
            each.value =
                pointee(load(pointee(calculator.binary("+", array, HostValue::integer(k++)))));
            if (each.value.cell != nullptr && each.value.cell->isStandIn)
                each.value = {};
        }
        return arguments;
    };
    const HostValue first = argument(call, 0);
    if (call.name == "cudaLaunchKernel" || call.name == "cudaLaunchCooperativeKernel") {
        launch(call.expr, first,
               {argument(call, 1), argument(call, 2),
                call.arguments.size() > 4 ? argument(call, 4) : HostValue::integer(0)},
               pointedTo(first, argument(call, 3)));
    } else if (call.name.starts_with("cudaLaunchKernelEx") && call.arguments.size() >= 2) {
        const HostValue kernel = argument(call, 1);
        launch(
            call.expr, kernel,
            {field(first, "gridDim"), field(first, "blockDim"), field(first, "dynamicSmemBytes")},
            call.name.ends_with('C') ? pointedTo(kernel, argument(call, 2))
                                     : Arguments(call.arguments.begin() + 2, call.arguments.end()),
            clusterOf(first));
    } else if (call.name == "cudaGraphAddKernelNode") {
        const HostValue node = argument(call, 4);
        const HostValue kernel = field(node, "func");
        launch(call.expr, kernel,
               {field(node, "gridDim"), field(node, "blockDim"), field(node, "sharedMemBytes")},
               pointedTo(kernel, field(node, "kernelParams")));
    } else {
        return false;
    }
    return true;
}

void Follower::launch(const Expr& expr, const HostValue& kernel,
                      const std::array<HostValue, 3>& shape, const Arguments& arguments,
                      const std::optional<std::array<HostValue, 3>>& cluster) {
    if (!running())
        return;
    ++paths.launches;
    if (rehearsing)
        return;
    HostLaunch made{.kernel = kernel.is(Kind::Function) && kernel.function->isKernel ? kernel
                                                                                     : HostValue{},
                    .span = expr.span,
                    .site = now.site * 31 + std::hash<const Token*>()(expr.sign),
                    .grid = extentsOf(shape[0]),
                    .block = extentsOf(shape[1]),
                    .cluster = cluster,
                    .sharedBytes = converted(shape[2], numberType(ir::Type::I64)),
                    .standing = paths.standing,
                    .standsForMany = summaries > 0,
                    .isCalledWarmUp = now.isWarmUp};
    made.standing.reach.add(derailed);
    for (const Passed& each : arguments) {
        const HostValue value = unwrapped(load(each.value));
        addParts(value, made.arguments.emplace_back(LaunchArgument{each.expr, value.type}).parts);
        if (each.expr != nullptr)
            made.arguments.back().tensorSizes = sizesOfAccessor(each.expr->span);
    }
    const std::vector<LaunchArgument> passed = made.arguments;
    record(std::move(made));
    const bool sole = kernel.is(Kind::Function) && !kernel.function->overloads.empty() &&
                      std::ranges::count_if(kernel.function->overloads, [](const Routine& each) {
                          return each.syntax().body != nullptr;
                      }) <= 1;
    const Routine* routine = sole ? closest(kernel.function->overloads, arguments, {}) : nullptr;
    for (std::size_t k = 0; k < passed.size(); ++k)
        if (routine == nullptr || program.mayWriteThrough(routine->syntax(), k))
            for (const LaunchPart& part : passed[k].parts)
                forgetPointees(part.value);
    for (const auto& [name, storage] : symbols)
        if (program.deviceMayWrite(name))
            memory.forget(*storage);
    for (const HostValue& tensor : tensors)
        memory.forget(*tensor.cell);
    for (Cell* image : surfaceMemory)
        if (image != nullptr)
            memory.forget(*image);
}

std::array<HostValue, 3> Follower::extentsOf(const HostValue& shape) {
    std::array extents{shape, HostValue::integer(1), HostValue::integer(1)};
    for (std::size_t k = 0; k < extents.size(); ++k) {
        if (shape.is(Kind::Object)) {
            Cell& side = memory.memberOf(*shape.cell, std::string_view("xyz").substr(k, 1),
                                         numberType(ir::Type::U32), nullptr);
            extents[k] = load(HostValue::place(&side, side.type));
        } else if (shape.is(Kind::List) && k < shape.items->size()) {
            extents[k] = (*shape.items)[k].value;
        }
        // A variable of an unknown type may well be a dim3, for which no number can stand.
        if (extents[k].type == nullptr && extents[k].isMissingItself && k == 0 &&
            shape.is(Kind::Unknown) &&
            containsAnyOf(lowercased(shape.missing->text), {"dim", "grid"}))
            extents[k].missing = nullptr;
        extents[k] = calculator.convert(extents[k], ir::Type::U32);
        extents[k].doubt.add(shape.doubt);
    }
    return extents;
}

/// Takes an argument apart into its scalars, in the order that device code has them.
void Follower::addParts(const HostValue& value, std::vector<LaunchPart>& parts) {
    ++memory.work;
    const HostType* type = value.type;
    if (!value.is(Kind::Object) && !value.is(Kind::Place)) {
        const bool pointer =
            value.is(Kind::Pointer) && value.cell != nullptr && !value.doubt.isSerious();
        parts.push_back(
            {value.is(Kind::Formula) ? HostValue{.type = type, .missing = value.missing} : value,
             pointer ? value.cell->bytes : std::nullopt});
        return;
    }
    if (type == nullptr || !type->device || holdsUnion(*type->device) ||
        scalarCountOf(*type->device) > kMaxValueScalars) {
        parts.emplace_back();
        return;
    }
    const auto add = [&](const HostValue& place) {
        addParts(isKind(place.type, HostType::Kind::Array) ? place : load(place), parts);
    };
    if (type->kind == HostType::Kind::Class)
        for (const Member& each : membersOf(*type))
            add(member(value, *each.token));
    for (std::int64_t k = 0; k < type->count; ++k)
        add(calculator.moved(HostValue::place(value.cell, type->element, value.offset),
                             HostValue::integer(k * strideOf(type->element))));
}

void Follower::record(HostLaunch made) {
    for (const std::string& name : {std::string(), made.kernelName()})
        if (const auto found = preferences.find(name); found != preferences.end())
            made.preferences.overrideBy(
                {found->second[0]->value, found->second[1]->value, found->second[2]->value});
    memory.work += course.launches.size() / 4;
    for (HostLaunch& earlier : course.launches) {
        if (!sameLaunch(earlier, made))
            continue;
        const bool surer = std::tuple(made.standing.detours, made.standing.reach.isSerious(),
                                      made.isCalledWarmUp) <
                           std::tuple(earlier.standing.detours, earlier.standing.reach.isSerious(),
                                      earlier.isCalledWarmUp);
        ++earlier.times;
        if (surer && !made.standsForMany) {
            made.times = earlier.times;
            earlier = takeValues(std::move(made));
            return;
        }
        for (const auto field : kPreferenceFields)
            if ((earlier.preferences.*field).text == nullptr &&
                made.standing.detours == earlier.standing.detours)
                earlier.preferences.*field = made.preferences.*field;
        return;
    }
    const bool crowded =
        course.launches.size() == kMostLaunches ||
        std::ranges::count(course.launches, made.site, &HostLaunch::site) == kMostLaunchesOfSite;
    course.missesLaunches = course.missesLaunches || crowded || made.kernelName().empty();
    if (!crowded)
        course.launches.push_back(takeValues(std::move(made)));
}

/// Adds what the buffers and the symbols hold now.
HostLaunch Follower::takeValues(HostLaunch made) {
    for (LaunchArgument& each : made.arguments)
        for (LaunchPart& part : each.parts)
            if (HostValue whole = part.value; whole.is(Kind::Pointer)) {
                whole.offset = {};
                part.contents = memory.contentsAt(whole, part.bytes);
            }
    for (const auto& [name, storage] : symbols)
        if (const Contents* contents =
                memory.contentsAt(HostValue::place(storage, nullptr), std::nullopt))
            made.symbols.emplace(name, contents);
    made.textures = texturesNow();
    for (const HostValue& start : tensors) {
        HostValue whole = start;
        whole.offset = {};
        made.tensors.emplace_back(
            allocationNames[start.cell],
            LaunchPart{start, start.cell->bytes, memory.contentsAt(whole, start.cell->bytes)});
    }
    return made;
}

void Preferences::overrideBy(const Preferences& asked) {
    for (const auto field : kPreferenceFields) {
        const HostValue& value = asked.*field;
        const bool none = field != &Preferences::carveOut && value.asInteger() == 0;
        if (value.text != nullptr ? !none
                                  : value.doubt.isSerious() && (this->*field).text == nullptr)
            this->*field = value;
    }
}

} // namespace warpscope::source::host
