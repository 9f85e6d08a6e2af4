#include "model/advice/global_array.h"

#include <algorithm>

namespace warpscope::advice {
namespace {

/// The pointer through which an access goes: the array's own name, or else the first one there.
std::optional<std::size_t> pointerOf(const Code& code, const Site& site, const std::string& name) {
    const Span span = code.tokensIn(site.range);
    std::optional<std::size_t> first;
    for (std::size_t at = span.begin; at < span.end; ++at) {
        const Declaration* declaration = code.declarationOf(at);
        if (declaration != nullptr ? declaration->rank() == 0 : !code[at].is(name))
            continue;
        const Declaration* origin = code.declarationOf(originOf(code, at));
        const std::size_t token = origin != nullptr ? origin->name : at;
        if (code[token].is(name))
            return token;
        first = first.value_or(token);
    }
    return first;
}

} // namespace

GlobalArray globalArrayOf(const Subject& subject, int index) {
    const Code& code = subject.code();
    GlobalArray array{index, &subject.array(index)};
    array.name = array.info->name;
    array.elementBytes = std::max(array.info->elementBytes, 1);
    const std::vector<const Access*> accesses = subject.accessesTo(index);
    for (const Access* access : accesses) {
        array.chunkBytes = std::max<std::uint64_t>(array.chunkBytes, access->site.bytes);
        const std::optional<std::size_t> pointer = pointerOf(code, access->site, array.info->name);
        if (pointer && (array.pointers.empty() || code.declarationOf(*pointer) != nullptr))
            array.pointers.insert(*pointer);
    }
    array.strideBytes = std::abs(accesses.front()->laneStride().value_or(0));
    if (!array.pointers.empty()) {
        array.name = code[*array.pointers.begin()].text;
        if (const Declaration* declaration = code.declarationOf(*array.pointers.begin()))
            array.elementBytes = bytesOfType(code, declaration->type).value_or(array.elementBytes);
    }
    for (const std::size_t pointer : array.pointers)
        array.uses += findUses(code, pointer);
    array.chunkBytes = std::max(array.chunkBytes, array.uses.widestCast);
    return array;
}

std::size_t typeNameOf(const Code& code, const Declaration& declaration) {
    return declaration.type.end - (code[declaration.type.end - 1].is("const") ? 2 : 1);
}

} // namespace warpscope::advice
