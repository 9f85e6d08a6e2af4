#include "model/ptx/code/arrays.h"

#include "model/base/rounding.h"
#include "model/ir/passes/specialise.h"

#include <algorithm>
#include <bit>

namespace warpscope::ptx {
namespace {

/// How deep a recursive function with local variables may go.
constexpr std::uint64_t kMaxRecursiveFrames = 64;
constexpr std::uint64_t kMaxFrameBytes = 512 << 10;    ///< CUDA's own limit.
constexpr std::uint64_t kMaxParameterBytes = 32 << 10; ///< Also CUDA's.
constexpr std::size_t kMaxModuleArrays = 4096;
constexpr std::uint64_t kDynamicSharedAlignment = 16;

/// Later bytes are zero.
auto fillFrom(std::vector<std::byte> bytes) {
    return [image = std::make_shared<const std::vector<std::byte>>(std::move(bytes))](
               std::uint64_t offset, std::span<std::byte> page) {
        for (std::size_t i = 0; i < page.size(); ++i)
            page[i] = offset + i < image->size() ? (*image)[offset + i] : std::byte{0};
    };
}

} // namespace

Space memorySpaceOf(StateSpace space) {
    return space == StateSpace::Shared     ? Space::Shared
           : space == StateSpace::Local    ? Space::Local
           : space == StateSpace::Constant ? Space::Constant
                                           : Space::Global;
}

std::uint64_t functionHandle(const Module& module, const Function& function) {
    return 16 * static_cast<std::uint64_t>(&function - module.functions.data() + 1);
}

Arrays::Arrays(const Module& module, std::vector<ir::Array>& arrays)
    : Layout(arrays), module(module) {
    for (std::size_t i = 0; i < module.variables.size(); ++i) {
        const Variable& variable = module.variables[i];
        if (variable.space != StateSpace::Constant)
            continue;
        constantBases[i] = roundedUp(constantBytes, variable.alignment);
        constantBytes = constantBases[i] + variable.bytes;
    }
}

void Arrays::beginKernel(std::uint64_t launchSharedBytes) {
    sharedArrays.clear();
    localPlaces.clear();
    parameters.clear();
    wholeSpaces.clear();
    sharedBytes = 0;
    dynamicBytes = launchSharedBytes;
    frameBytes = 0;
    recursive = false;
}

ir::ArrayId Arrays::add(const std::string& name, Space space, std::uint64_t bytes) {
    requireAtMost(arrays.size() + 1, kMaxModuleArrays, "arrays in use");
    ir::Array array;
    array.info.name = name;
    array.info.space = space;
    array.info.bytes = bytes;
    arrays.push_back(std::move(array));
    return static_cast<ir::ArrayId>(arrays.size() - 1);
}

ir::ArrayId Arrays::arrayFor(std::size_t index) {
    const Variable& variable = module.variables[index];
    auto& known = variable.space == StateSpace::Shared ? sharedArrays : moduleArrays;
    if (const auto found = known.find(index); found != known.end())
        return found->second;
    const ir::ArrayId id = add(sourceNameOf(variable.name), memorySpaceOf(variable.space),
                               variable.unsized ? 0 : variable.bytes);
    if (variable.unsized)
        arrays[id].size = ir::Array::Size::AsReached;
    if (variable.space == StateSpace::Constant)
        arrays[id].info.base = constantBases[index];
    if (!variable.initialBits.empty())
        uninitialised.push_back(index);
    return known[index] = id;
}

ir::Operand Arrays::addressOf(std::size_t index) {
    const Variable& variable = module.variables[index];
    if (variable.space == StateSpace::Local) {
        if (!localPlaces.contains(index))
            localPlaces[index] = reserveLocal(variable.bytes, variable.alignment);
        return localPlaces[index];
    }
    const ir::ArrayId id = arrayFor(index);
    // Initial values may point at further variables.
    while (!uninitialised.empty()) {
        const std::size_t next = uninitialised.back();
        uninitialised.pop_back();
        auto fill = fillFrom(initialBytes(module.variables[next]));
        arrays[arrayFor(next)].fill = std::move(fill);
    }
    return ir::Operand::pointer(id);
}

std::uint64_t Arrays::initialAddress(const Value& value) {
    if (value.kind == Value::Kind::List && value.items.size() == 1 && value.number != 0)
        return (initialAddress(value.items[0]) & value.number) >> std::countr_zero(value.number);
    if (const Function* function = module.findFunction(value.name))
        return functionHandle(module, *function);
    if (value.kind != Value::Kind::Variable)
        return 0;
    const StateSpace space = module.variables[value.number].space;
    if (space != StateSpace::Global && space != StateSpace::Constant)
        return 0;
    const ir::Operand pointer = ir::Operand::pointer(arrayFor(value.number));
    return (value.generic ? pointer.bits : offsetOf(pointer).value_or(pointer.bits)) + value.offset;
}

std::vector<std::byte> Arrays::initialBytes(const Variable& variable) {
    std::vector<std::byte> bytes;
    for (std::size_t i = 0; i < variable.initialBits.size(); ++i) {
        const auto address = variable.initialAddresses.find(i);
        std::uint64_t bits = address == variable.initialAddresses.end()
                                 ? variable.initialBits[i]
                                 : initialAddress(address->second);
        for (int byte = 0; byte < variable.type.bytes(); ++byte, bits >>= 8)
            bytes.push_back(static_cast<std::byte>(bits));
    }
    return bytes;
}

ir::Operand Arrays::reserveLocal(std::uint64_t bytes, std::uint64_t alignment) {
    const std::uint64_t offset = roundedUp(frameBytes, alignment);
    frameBytes = offset + bytes;
    requireAtMost(frameBytes, kMaxFrameBytes, "bytes of local memory for each thread");
    return ir::Operand::pointer(wholeSpace(StateSpace::Local), static_cast<std::int64_t>(offset));
}

ir::Operand Arrays::addressOfParameter(std::size_t index, Space space) {
    for (const auto& [id, variable] : parameters) {
        if (variable == index && arrays[id].info.space == space)
            return ir::Operand::pointer(id);
    }
    requireAtMost(module.variables[index].bytes, kMaxParameterBytes, "bytes in a parameter");
    const ir::ArrayId id = add(module.variables[index].name, space, module.variables[index].bytes);
    parameters[id] = index;
    reachedByPointers.insert(id);
    return ir::Operand::pointer(id);
}

std::uint64_t Arrays::reserveFrames() {
    recursive = true;
    return roundedUp(frameBytes, 16);
}

void Arrays::endKernel() {
    // The assembler places the kernel's own variables, then the file's, then those of functions.
    std::vector<std::pair<std::size_t, ir::ArrayId>> ordered(sharedArrays.begin(),
                                                             sharedArrays.end());
    std::ranges::stable_sort(ordered, {}, [&](const auto& entry) {
        const auto declares =
            [&, line = module.variables[entry.first].line](const Function& function) {
                return !function.statements.empty() && line >= function.line &&
                       line <= function.statements.back().range.line;
            };
        const auto owner = std::ranges::find_if(module.functions, declares);
        return owner == module.functions.end() ? 1 : owner->isKernel ? 0 : 2;
    });
    std::uint64_t alignment = kDynamicSharedAlignment;
    for (const auto& [index, id] : ordered) {
        const Variable& variable = module.variables[index];
        if (variable.unsized) {
            alignment = std::max(alignment, variable.alignment);
            continue;
        }
        arrays[id].info.base = roundedUp(sharedBytes, variable.alignment);
        sharedBytes = arrays[id].info.base + variable.bytes;
    }
    dynamicBase = roundedUp(sharedBytes, alignment);
    for (const auto& [index, id] : sharedArrays) {
        if (!module.variables[index].unsized)
            continue;
        sharedBytes = arrays[id].info.base = dynamicBase;
        arrays[id].externShared = true;
        if (dynamicBytes != 0)
            arrays[id].size = ir::Array::Size::DynamicShared;
    }
    if (frameBytes != 0)
        arrays[wholeSpace(StateSpace::Local)].info.bytes =
            recursive ? roundedUp(frameBytes, 16) * kMaxRecursiveFrames : frameBytes;
}

ir::Operand Arrays::newBuffer(const std::string& name) {
    const ir::ArrayId id = add(name, Space::Global, 0);
    arrays[id].size = ir::Array::Size::AsReached;
    return ir::Operand::pointer(id);
}

ir::Operand Arrays::gridWorkspace() {
    if (!workspace) {
        workspace = add("grid barrier", Space::Global, 8);
        arrays[*workspace].fill = fillFrom({});
    }
    return ir::Operand::pointer(*workspace);
}

ir::ArrayId Arrays::wholeSpace(StateSpace space) {
    if (const auto found = wholeSpaces.find(space); found != wholeSpaces.end())
        return found->second;
    const std::vector<ir::ArrayId> parts = arraysIn(space);
    if (parts.size() == 1 && arrays[parts[0]].info.base == 0)
        return parts[0];
    const Space place = memorySpaceOf(space);
    const ir::ArrayId id = add(std::string(nameOf(place)) + " memory", place, 0);
    if (space == StateSpace::Shared) {
        const bool unsized = std::ranges::any_of(parts, [&](ir::ArrayId part) {
            return arrays[part].size == ir::Array::Size::AsReached;
        });
        arrays[id].info.bytes =
            dynamicBase + roundedUp(dynamicBytes, 16) + (unsized ? 48 << 10 : 0);
    } else if (space == StateSpace::Constant) {
        arrays[id].info.bytes = constantBytes;
        std::vector<std::byte> image(std::min<std::uint64_t>(constantBytes, kMaxPtxBytes));
        for (const ir::ArrayId part : parts) {
            const ArrayInfo& info = arrays[part].info;
            if (arrays[part].fill && info.base + info.bytes <= image.size())
                arrays[part].fill(0, std::span(image).subspan(info.base, info.bytes));
        }
        arrays[id].fill = fillFrom(std::move(image));
    }
    return wholeSpaces[space] = id;
}

std::map<std::size_t, ir::ArrayId> Arrays::variablesIn(StateSpace space) const {
    std::map<std::size_t, ir::ArrayId> found =
        space == StateSpace::Shared ? sharedArrays : moduleArrays;
    std::erase_if(found,
                  [&](const auto& entry) { return module.variables[entry.first].space != space; });
    return found;
}

std::vector<ir::ArrayId> Arrays::arraysIn(StateSpace space) const {
    std::vector<ir::ArrayId> found;
    for (const auto& [index, id] : variablesIn(space))
        found.push_back(id);
    if (const auto whole = wholeSpaces.find(space); whole != wholeSpaces.end())
        found.push_back(whole->second);
    return found;
}

} // namespace warpscope::ptx
