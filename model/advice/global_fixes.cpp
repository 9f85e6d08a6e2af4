// Other layouts of a global array. The kernel is rewritten so that they can be simulated, but the
// data is the host's, so they are only ever explained.

#include "model/advice/buffer_lines.h"
#include "model/advice/rewrite.h"
#include "model/advice/struct_of_arrays.h"
#include "model/advice/subject.h"
#include "model/base/rounding.h"
#include "model/base/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace warpscope::advice {
namespace {

/// Up to this many interleaved values are thought of as a record, and more as a row.
constexpr std::uint64_t kLargestRecord = 16;
constexpr std::size_t kMostRowWidths = 96;

struct GlobalArray {
    int index = 0;
    const ArrayInfo* info = nullptr;
    std::set<std::size_t> pointers; ///< The names under which kernels get it.
    std::string name;               ///< The first of them.
    std::uint64_t elementBytes = 4;
    std::uint64_t chunkBytes = 1;  ///< The widest access.
    std::uint64_t strideBytes = 0; ///< Between the lanes of its worst access, or zero.
};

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
    return array;
}

std::string withRoomFor(const std::string& text, const ArrayInfo& info, std::uint64_t bytes) {
    const std::uint64_t element = std::max(info.elementBytes, 1);
    return withLongerBuffer(text, info.name,
                            dividedUp(std::max(bytes, info.bytes) - info.bytes, element));
}

/// Rows that are declared can be swapped or lengthened in place.
bool rewriteRows(Rewrite& rewrite, const Code& code, const GlobalArray& array,
                 const std::vector<IndexUse>& uses, const Layout& layout) {
    const bool transposed = layout.kind == Layout::Kind::Transpose;
    for (const IndexUse& use : uses) {
        if (use.indices.size() != 2 || layout.kind == Layout::Kind::Shift)
            return false;
        if (transposed) {
            rewrite.replace(use.indices[0], code.textOf(use.indices[1]));
            rewrite.replace(use.indices[1], code.textOf(use.indices[0]));
        }
    }
    for (const std::size_t pointer : array.pointers) {
        const Declaration* declaration = code.declarationOf(pointer);
        if (declaration == nullptr)
            return transposed;
        const std::vector<Span>& extents = declaration->extents;
        if (!transposed) {
            rewrite.lengthen(extents.back(), layout.stepBytes / array.elementBytes);
        } else if (layout.rows * layout.stepBytes != layout.rowBytes) {
            rewrite.replace(extents.back(), std::to_string(layout.rows));
            if (extents.size() == 2 && !extents.front().empty())
                rewrite.replace(extents.front(), code.textOf(extents.back()));
        }
    }
    return true;
}

void proposeLayout(Subject& subject, const GlobalArray& array, const Layout& layout, Fix wording) {
    const Code& code = subject.code();
    ArrayUses uses;
    for (const std::size_t pointer : array.pointers) {
        const ArrayUses more = findUses(code, pointer);
        uses.indexed.insert(uses.indexed.end(), more.indexed.begin(), more.indexed.end());
        uses.obstacle = uses.obstacle ? uses.obstacle : more.obstacle;
    }
    const auto propose = [&](const Rewrite& rewrite) {
        wording.text = withRoomFor(rewrite.text(), *array.info, layout.grown(array.info->bytes));
        subject.candidates.push_back({wording, array.index});
    };
    if (Rewrite byHand(code);
        !uses.obstacle && rewritePitches(byHand, code, uses.indexed, layout, array.elementBytes))
        propose(byHand);
    Rewrite rewrite(code);
    const bool rows = !uses.indexed.empty() && uses.indexed.front().indices.size() > 1;
    if (uses.obstacle || !(rows ? rewriteRows(rewrite, code, array, uses.indexed, layout)
                                : rewriteIndices(rewrite, code, uses.indexed, layout, array.name,
                                                 array.elementBytes))) {
        subject.blockedAt(array.index, fmt::format("Another layout ({})", wording.title),
                          uses.obstacle);
        return;
    }
    propose(rewrite);
}

/// Whole lines, so that every column starts on one.
std::uint64_t alignedRowCount(const GlobalArray& array) {
    const std::uint64_t rows = dividedUp(array.info->bytes, array.strideBytes);
    return roundedUp(rows, kWarpLanes);
}

bool proposeStructOfArrays(Subject& subject, const GlobalArray& array) {
    const std::uint64_t count = alignedRowCount(array);
    const std::optional<std::string> text =
        array.pointers.size() == 1
            ? withStructOfArrays(subject.code(), *array.pointers.begin(), count)
            : std::nullopt;
    if (!text)
        return false;
    subject
        .propose(FixKind::StructOfArrays, array.index,
                 fmt::format("Make {} a struct of arrays", array.name),
                 fmt::format(
                     "The same member of neighbouring structs lies {} bytes apart, and the "
                     "others are fetched with it. In an array of its own, it fills whole sectors.",
                     array.strideBytes),
                 withRoomFor(*text, *array.info, count * array.strideBytes))
        .fix.hostChange =
        fmt::format("The host must store each member of {} in an array of its own.", array.name);
    return true;
}

void proposeTransposed(Subject& subject, const GlobalArray& array) {
    const std::uint64_t chunk = std::max(array.chunkBytes, array.elementBytes);
    if (array.strideBytes <= array.chunkBytes || array.strideBytes % array.chunkBytes != 0)
        return;
    const Layout layout{Layout::Kind::Transpose, array.strideBytes, array.chunkBytes,
                        alignedRowCount(array)};
    if (!subject.bestLayout(array.index, {layout}) || proposeStructOfArrays(subject, array))
        return;
    const std::uint64_t columns = array.strideBytes / chunk;
    if (columns <= kLargestRecord) {
        proposeLayout(
            subject, array, layout,
            {FixKind::StructOfArrays, fmt::format("Split {} into {} arrays", array.name, columns),
             fmt::format("The lanes take one element in every {}, as from an array of structs. "
                         "Stored together, those elements fill whole sectors.",
                         columns),
             fmt::format("The host must store {} as {} runs of {} elements, one for each "
                         "position in a group of {}.",
                         array.name, columns, formatCount(layout.rows), columns)});
    } else {
        proposeLayout(
            subject, array, layout,
            {FixKind::TransposedArray, fmt::format("Store {} transposed", array.name),
             fmt::format("The lanes walk down a column, {} elements apart. In the transposed "
                         "array they walk along a row.",
                         formatCount(columns)),
             fmt::format("The host must store {} column by column, {} elements to a column.",
                         array.name, formatCount(layout.rows))});
    }
}

/// A row's width is nearly always a number in the text, or one with a small halo.
std::set<std::uint64_t> rowWidths(const Subject& subject) {
    std::set<std::uint64_t> widths;
    const auto add = [&](std::uint64_t number) {
        if (number >= kLargestRecord && widths.size() < kMostRowWidths)
            widths.insert({number, number + 1, number + 2});
    };
    for (const Parameter& parameter : subject.run().outline.parameters)
        add(std::abs(parameter.value));
    std::uint64_t number = 0;
    for (const char c : subject.code().text()) {
        const bool digit = c >= '0' && c <= '9';
        if (!digit)
            add(number);
        number = digit ? (number * 10 + (c - '0')) % 1'000'000'000 : 0;
    }
    return widths;
}

void proposeRealigned(Subject& subject, const GlobalArray& array) {
    const std::uint64_t element = std::max(array.chunkBytes, array.elementBytes);
    std::vector<Layout> layouts;
    for (std::uint64_t shift = element; shift < kLineBytes; shift += element)
        layouts.push_back({Layout::Kind::Shift, 1, shift});
    const std::set<std::uint64_t> widths = rowWidths(subject);
    for (const std::uint64_t boundary : {kSectorBytes, kLineBytes}) {
        for (const std::uint64_t width : widths) {
            const std::uint64_t row = width * array.elementBytes;
            if (row % boundary != 0 && row < array.info->bytes)
                layouts.push_back({Layout::Kind::Pad, row, boundary - row % boundary});
        }
    }
    const std::optional<Layout> layout = subject.bestLayout(array.index, layouts);
    if (!layout)
        return;
    const std::uint64_t step = layout->stepBytes / array.elementBytes;
    const std::uint64_t width = layout->rowBytes / array.elementBytes;
    if (layout->kind == Layout::Kind::Shift) {
        proposeLayout(
            subject, array, *layout,
            {FixKind::Alignment, fmt::format("Restore the alignment of {}", array.name),
             fmt::format("Each warp starts off a boundary and spills over the next one. {} "
                         "bytes further on, it starts on one.",
                         layout->stepBytes),
             fmt::format("The host must allocate {} more for {}, and leave them free at its start.",
                         counted(step, "element"), array.name)});
    } else {
        proposeLayout(subject, array, *layout,
                      {FixKind::PitchedArray,
                       fmt::format("Give {} a pitch of {} elements", array.name, width + step),
                       fmt::format("With rows of {} bytes, most rows start off a boundary. With {} "
                                   "bytes, every row starts on one.",
                                   layout->rowBytes, layout->rowBytes + layout->stepBytes),
                       fmt::format("The host must pad each row of {} from {} to {} elements, as "
                                   "cudaMallocPitch would.",
                                   array.name, width, width + step)});
    }
}

} // namespace

void proposeGlobalLayouts(Subject& subject) {
    for (const int index : subject.costlyArrays(Space::Global)) {
        const GlobalArray array = globalArrayOf(subject, index);
        proposeTransposed(subject, array);
        if (array.strideBytes > 0 && array.strideBytes <= array.chunkBytes)
            proposeRealigned(subject, array);
    }
}

} // namespace warpscope::advice
