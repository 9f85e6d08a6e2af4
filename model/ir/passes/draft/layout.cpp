#include "model/ir/passes/draft/layout.h"

#include "model/base/rounding.h"
#include "model/ir/passes/specialise.h"

namespace warpscope::passes {

void Layout::padTo(ir::ArrayId id, std::uint64_t widthBytes) {
    ir::Array& array = arrays[id];
    const bool dynamic = array.size == ir::Array::Size::DynamicShared;
    const std::uint64_t end = array.info.base + (dynamic ? dynamicBytes : array.info.bytes);
    if (array.size == ir::Array::Size::AsReached || end % widthBytes == 0)
        return;
    array.size = ir::Array::Size::Fixed;
    array.info.bytes = roundedUp(end, widthBytes) - array.info.base;
}

std::optional<std::uint64_t> Layout::offsetOf(const ir::Operand& pointer) const {
    if (pointer.kind != ir::Operand::Kind::Pointer)
        return std::nullopt;
    const auto id = static_cast<ir::ArrayId>(ir::arrayOf(pointer.bits));
    if (id >= arrays.size() || arrays[id].info.space == Space::Global ||
        reachedByPointers.contains(id))
        return std::nullopt;
    return arrays[id].info.base + pointer.bits - ir::pointerTo(id);
}

} // namespace warpscope::passes
