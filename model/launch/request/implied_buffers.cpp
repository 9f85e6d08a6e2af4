#include "model/launch/request/implied_buffers.h"

#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/cuda/lowering/storage.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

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

void noteFilled(Context& c, const std::string& name, const Token& place) {
    addDiagnostic(c.unit.diagnostics,
                  noteOf(codes::kHostValues, c.unit.inputRange(place),
                         fmt::format("{} is filled as it is here.", inQuotes(name))));
}

ImpliedBuffer makeImpliedBuffer(Context& c, const ParameterSlot& slot, const CType& element,
                                const HostBuffer& host) {
    ImpliedBuffer buffer{
        addArray(c, slot.name, Space::Global, CType::arrayOf(element, 0), slot.range)};
    // What the host did holds for its own type, which -D may have replaced.
    if (!followsHostBuffers(c.unit) || (host.element && !sameType(*host.element, element)))
        return buffer;
    if (host.bytes > 0 && static_cast<std::uint64_t>(*host.bytes) <= kMaxArrayBytes)
        buffer.allocatedBytes = *host.bytes;
    // Equal floats make no lane differ from another, and would blunt a comparison of results.
    if (host.values && (host.varies || !ir::isFloat(firstScalarOf(element)))) {
        c.arrays[buffer.array].fill = host.values;
        buffer.filledAt = host.filledAt;
    }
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
            noteFilled(c, array.info.name, *buffer.filledAt);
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
