#include "model/launch/request/implied_buffers.h"

#include "model/base/wording.h"
#include "model/cuda/lowering/storage.h"
#include "model/launch/buffers/buffers.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

bool followsHostBuffers(const SourceUnit& unit) {
    bool follows = true;
    for (const Directive& directive : unit.directives) {
        if (directive.name != "host-buffers")
            continue;
        if (!isOneOf(directive.argument, {"on", "off"}))
            throw InputError("This line reads '//@ host-buffers on' or '//@ host-buffers off'.",
                             directive.range);
        follows = directive.argument == "on";
    }
    return follows;
}

/// Declares the buffer as a `//@ buffer` line would. False if the formula is beyond such a line.
bool declareFilled(Context& c, const std::string& name, const CType& element,
                   const HostValues& values) {
    const std::int64_t count = std::min(
        values.mostElements, values.mostBytes / static_cast<std::int64_t>(sizeOf(element)));
    // Equal floats make no lane differ from another, and would blunt a comparison of results.
    const bool telling = element.isInteger() || containsAnyOf(values.formula, {"(int)i", "random"});
    if (count <= 0 || !element.isScalar() || !telling || containsAnyOf(name, {".", "["}) ||
        static_cast<std::uint64_t>(count) > kMaxArrayBytes / sizeOf(element))
        return false;
    const std::array line{Directive{
        "buffer",
        fmt::format("{} {}[{}] = {}", nameOf(decayed(element)), name, count, values.formula),
        {}}};
    const std::size_t arrays = c.arrays.size();
    const Override nothingAssumed(c.onHost, true);
    const bool declared = succeeds([&] { declareBuffers(c, line); });
    c.bufferScope->symbols.erase(name);
    if (!declared && c.arrays.size() == arrays + 1)
        c.arrays.pop_back();
    return declared && c.arrays.size() == arrays + 1;
}

void noteZeros(Context& c, std::span<const std::string> names, SourceRange place,
               std::string_view howMany) {
    if (!names.empty())
        addDiagnostic(
            c.unit.diagnostics,
            {Severity::Note, place,
             fmt::format("Assumed zeros in {}, as many as {}. A line such as '//@ buffer TYPE "
                         "NAME[COUNT] = i' gives a buffer its size and values.",
                         clipped(fmt::format("{}", fmt::join(names, ", ")), 200), howMany)});
}

} // namespace

ImpliedBuffer makeImpliedBuffer(Context& c, const ParameterSlot& slot, const CType& element,
                                const Argument& argument) {
    // What the host did holds for its own type, which -D may have replaced.
    const bool fromHost = followsHostBuffers(c.unit) && argument.type &&
                          argument.type->isPointer() && sameType(*argument.type->element, element);
    const HostBuffer host = fromHost ? argument.hostBuffer : HostBuffer{};
    ImpliedBuffer buffer;
    if (host.bytes > 0 && static_cast<std::uint64_t>(*host.bytes) <= kMaxArrayBytes)
        buffer.allocatedBytes = *host.bytes;
    if (!host.values || !declareFilled(c, slot.name, element, *host.values)) {
        buffer.array =
            addArray(c, slot.name, Space::Global, CType::arrayOf(element, 0), slot.range);
        return buffer;
    }
    buffer.array = static_cast<ir::ArrayId>(c.arrays.size() - 1);
    buffer.filledAt = host.values->place;
    c.arrays.back().size = ir::Array::Size::AsReached;
    c.arrays.back().info.declaration = slot.range;
    return buffer;
}

void finishImpliedBuffers(Context& c, std::span<const ImpliedBuffer> buffers, bool hostLaunch) {
    std::vector<std::string> unsized;
    std::vector<std::string> sized;
    for (const ImpliedBuffer& buffer : buffers) {
        ir::Array& array = c.arrays[buffer.array];
        const bool allocated = hostLaunch && buffer.allocatedBytes;
        if (allocated) {
            array.size = ir::Array::Size::Fixed;
            array.info.bytes = *buffer.allocatedBytes;
        }
        if (buffer.filledAt != nullptr)
            c.unit.report(Severity::Note, *buffer.filledAt,
                          fmt::format("{} is filled as it is here.", inQuotes(array.info.name)));
        else
            (allocated ? sized : unsized).push_back(inQuotes(array.info.name));
    }
    if (buffers.empty())
        return;
    const SourceRange place = c.arrays[buffers[0].array].info.declaration;
    noteZeros(c, sized, place, "the host allocates");
    noteZeros(c, unsized, place, "the kernel reaches");
}

} // namespace warpscope::source
