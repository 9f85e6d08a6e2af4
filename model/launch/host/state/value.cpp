#include "model/launch/host/state/value.h"

#include <algorithm>

namespace warpscope::source::host {

const HostType* numberType(ir::Type scalar) {
    static const auto types = [] {
        std::array<HostType, ir::kTypeBytes.size()> all;
        for (std::size_t k = 0; k < all.size(); ++k)
            all[k].device = CType::of(static_cast<ir::Type>(k));
        return all;
    }();
    return &types[static_cast<int>(scalar)];
}

bool isKind(const HostType* type, HostType::Kind kind) {
    return type != nullptr && type->kind == kind;
}

std::optional<std::int64_t> bytesOf(const HostType* type) {
    if (type == nullptr || !type->device || sizeOf(*type->device) == 0)
        return std::nullopt;
    return static_cast<std::int64_t>(sizeOf(*type->device));
}

std::int64_t strideOf(const HostType* type) {
    return bytesOf(type).value_or(type != nullptr ? type->stride : HostType().stride);
}

std::optional<std::int64_t> HostValue::asInteger() const {
    if (!is(Kind::Number) || ir::isFloat(scalar()))
        return std::nullopt;
    return static_cast<std::int64_t>(bits);
}

void HostValue::deriveFrom(const HostValue& source) {
    doubt.add(source.doubt);
    inputs |= source.inputs;
    if (missing == nullptr && !source.is(Kind::Number))
        missing = source.missing;
}

bool sameValue(const HostValue& a, const HostValue& b) {
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case HostValue::Kind::Function:
        return a.function == b.function ||
               (a.function->isKernel && a.function->name == b.function->name &&
                std::ranges::equal(a.function->templateArguments, b.function->templateArguments,
                                   sameValue));
    case HostValue::Kind::Type:
        return a.type == b.type || (a.type != nullptr && b.type != nullptr && a.type->device &&
                                    b.type->device && sameType(*a.type->device, *b.type->device));
    case HostValue::Kind::Text:
        return a.text->text == b.text->text;
    case HostValue::Kind::Unknown:
        return true;
    default:
        return a.bits == b.bits && a.term == b.term && a.cell == b.cell && a.offset == b.offset &&
               a.items == b.items && a.contents == b.contents;
    }
}

} // namespace warpscope::source::host
