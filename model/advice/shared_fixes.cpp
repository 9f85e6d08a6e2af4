// Padding and swizzling. Hundreds of layouts are tried on sampled addresses, which costs almost
// nothing, and only the best of each kind is written into the text.

#include "model/advice/rewrite.h"
#include "model/advice/subject.h"
#include "model/base/wording.h"
#include "model/scenario/directive_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

namespace warpscope::advice {
namespace {

/// Kepler's banks in 64-bit mode. No swizzle needs to reach further.
constexpr std::uint64_t kWidestBankRow = 256;
constexpr std::uint64_t kLongestGuessedRow = 4096;
constexpr std::uint64_t kMostPaddingSteps = 16;

struct SharedArray {
    int index = 0;
    const ArrayInfo* info = nullptr;
    std::optional<std::size_t> name;
    const Declaration* declaration = nullptr;
    ArrayUses uses;
    std::uint64_t elementBytes = 4;
    std::uint64_t chunkBytes = 4; ///< The widest access, which must stay whole and aligned.
    std::uint64_t rowBytes = 0;   ///< As declared. Zero for a flat array.
};

SharedArray sharedArrayOf(const Subject& subject, int index) {
    const Code& code = subject.code();
    const ArrayInfo& info = subject.array(index);
    SharedArray array{index, &info, subject.nameOf(info)};
    array.elementBytes = std::max(info.elementBytes, 1);
    if (array.name) {
        array.declaration = code.declarationOf(*array.name);
        array.uses = findUses(code, *array.name);
    }
    if (array.declaration != nullptr)
        array.elementBytes =
            bytesOfType(code, array.declaration->type).value_or(array.elementBytes);
    if (info.extents.size() > 1)
        array.rowBytes = info.extents.back() * array.elementBytes;
    array.chunkBytes = array.elementBytes;
    for (const Access* access : subject.accessesTo(index))
        array.chunkBytes = std::max<std::uint64_t>(array.chunkBytes, access->site.bytes);
    return array;
}

/// A flat array has no rows, so try the banks' own width and the distances between its lanes.
std::set<std::uint64_t> rowLengths(const Subject& subject, const SharedArray& array) {
    if (array.rowBytes > 0)
        return {array.rowBytes};
    std::set<std::uint64_t> lengths;
    const auto bankRow = static_cast<std::uint64_t>(subject.run().machine.gpu->bankCount) * 4;
    for (std::uint64_t bytes = bankRow; bytes <= kLongestGuessedRow && bytes < array.info->bytes;
         bytes *= 2)
        lengths.insert(bytes);
    for (const Access* access : subject.accessesTo(array.index)) {
        const std::int64_t stride = std::abs(access->laneStride().value_or(0));
        if (access->costly() && stride > 0)
            lengths.insert(stride);
    }
    std::erase_if(lengths, [&](std::uint64_t bytes) { return bytes % array.chunkBytes != 0; });
    return lengths;
}

/// The cheapest in memory first.
std::vector<Layout> paddings(const Subject& subject, const SharedArray& array) {
    std::vector<Layout> layouts;
    for (const std::uint64_t row : rowLengths(subject, array)) {
        for (std::uint64_t steps = 1; steps <= kMostPaddingSteps; ++steps) {
            if (steps * array.chunkBytes <= std::min(row, kWidestBankRow / 2))
                layouts.push_back({Layout::Kind::Pad, row, steps * array.chunkBytes});
        }
    }
    std::stable_sort(layouts.begin(), layouts.end(), [](const Layout& a, const Layout& b) {
        return a.stepBytes * b.rowBytes < b.stepBytes * a.rowBytes;
    });
    return layouts;
}

/// The largest chunks first, since they leave the compiler free to merge neighbouring accesses.
std::vector<Layout> swizzles(const Subject& subject, const SharedArray& array) {
    std::vector<Layout> layouts;
    const std::set<std::uint64_t> lengths = rowLengths(subject, array);
    const std::uint64_t longestTurn = array.rowBytes > 0 ? kWarpLanes : 1;
    for (std::uint64_t chunk = kWidestBankRow / 4; chunk >= array.chunkBytes; chunk /= 2) {
        if (chunk % array.chunkBytes != 0)
            continue;
        for (std::uint64_t rows = 2; rows * chunk <= kWidestBankRow; rows *= 2) {
            for (const std::uint64_t row : lengths) {
                for (std::uint64_t turn = 1; turn <= longestTurn && row % (rows * chunk) == 0;
                     turn *= 2)
                    layouts.push_back({Layout::Kind::Swizzle, row, chunk, rows, turn});
            }
            // A row that is longer than the banks are wide can conflict with itself.
            for (const std::uint64_t part : {kWidestBankRow / 2, kWidestBankRow}) {
                if (array.rowBytes > 0 && array.rowBytes % (part * rows) == 0 &&
                    rows * chunk <= part)
                    layouts.push_back({Layout::Kind::Swizzle, part, chunk, rows});
            }
        }
    }
    return layouts;
}

/// The parameters that take the array by its rows must get the new row length too.
std::optional<std::string> withPaddedRows(const Subject& subject, const SharedArray& array,
                                          const Layout& layout) {
    const Code& code = subject.code();
    const std::uint64_t extra = layout.stepBytes / array.elementBytes;
    if (array.declaration == nullptr) {
        ArrayInfo padded = *array.info;
        padded.extents.back() += extra;
        return withArrayDeclaration(code.text(), padded, Space::Shared, padded.elementType);
    }
    std::set<const Declaration*> declarations{array.declaration};
    for (const IndexUse& use : array.uses.indexed)
        declarations.insert(code.declarationOf(use.name));
    Rewrite rewrite(code);
    for (const Declaration* declaration : declarations) {
        if (declaration != nullptr && declaration->rank() > 1 &&
            !declaration->extents.back().empty())
            rewrite.lengthen(declaration->extents.back(), extra);
    }
    return rewrite.text();
}

std::optional<std::string> withSwizzledColumns(const Code& code, const SharedArray& array,
                                               const Layout& layout) {
    Rewrite rewrite(code);
    for (const IndexUse& use : array.uses.indexed) {
        if (use.indices.size() < 2)
            return std::nullopt;
        const Span column = use.indices.back();
        std::string key = code.operandOf(use.indices[use.indices.size() - 2]);
        if (layout.rowsPerTurn > 1)
            key = fmt::format("({} >> {})", key, std::countr_zero(layout.rowsPerTurn));
        key = fmt::format("({} & {})", key, layout.rows - 1);
        if (layout.stepBytes > array.elementBytes)
            key = fmt::format("({} * {})", key, layout.stepBytes / array.elementBytes);
        const bool bare = code.operandOf(column) == code.textOf(column);
        rewrite.wrap(column, bare ? "" : "(", fmt::format("{} ^ {}", bare ? "" : ")", key));
    }
    return rewrite.text();
}

/// Completes the rewrite of a flat array with the room that its layout needs.
std::optional<std::string> withRoomForLayout(const Subject& subject, const SharedArray& array,
                                             const Layout& layout, Rewrite& rewrite) {
    const std::uint64_t extraBytes = layout.grown(array.info->bytes) - array.info->bytes;
    if (extraBytes == 0 || array.declaration == nullptr)
        return rewrite.text();
    if (const Span extent = array.declaration->extents.front(); !extent.empty()) {
        rewrite.lengthen(extent, extraBytes / array.elementBytes);
        return rewrite.text();
    }
    if (!subject.run().outline.hasLaunchDirectives) // Only the host can ask for more.
        return std::nullopt;
    return withLaunchArguments(rewrite.text(),
                               [&](std::size_t, std::vector<std::string>& arguments) {
                                   if (arguments.size() > 2)
                                       arguments[2] += fmt::format(" + {}", extraBytes);
                               });
}

std::optional<std::string> withLayout(const Subject& subject, const SharedArray& array,
                                      const Layout& layout) {
    if (!array.name)
        return std::nullopt;
    if (array.rowBytes > 0 && layout.kind == Layout::Kind::Pad)
        return withPaddedRows(subject, array, layout);
    if (array.uses.obstacle)
        return std::nullopt;
    const Code& code = subject.code();
    if (array.rowBytes == layout.rowBytes)
        return withSwizzledColumns(code, array, layout);
    std::vector<IndexUse> columns = array.uses.indexed;
    for (IndexUse& use : columns)
        use.indices = {use.indices.back()};
    Rewrite rewrite(code);
    if (!rewriteIndices(rewrite, code, columns, layout, code[*array.name].text, array.elementBytes))
        return std::nullopt;
    return withRoomForLayout(subject, array, layout, rewrite);
}

void proposePadding(Subject& subject, const SharedArray& array, const Layout& layout) {
    const std::optional<std::string> text = withLayout(subject, array, layout);
    if (!text) {
        subject.blockedAt(array.index,
                          fmt::format("Padding every {} by {}", formatBytes(layout.rowBytes),
                                      formatBytes(layout.stepBytes)),
                          array.uses.obstacle);
        return;
    }
    const std::string extra = counted(layout.stepBytes / array.elementBytes, "element");
    const std::string title = array.rowBytes > 0
                                  ? fmt::format("Pad each row of {} by {}", array.info->name, extra)
                                  : fmt::format("Pad {} by {} after every {}", array.info->name,
                                                extra, layout.rowBytes / array.elementBytes);
    const std::string why =
        fmt::format("Elements {} bytes apart keep landing in the same banks. At {} bytes "
                    "apart, each row starts further along the banks than the last.",
                    layout.rowBytes, layout.rowBytes + layout.stepBytes);
    subject.propose(FixKind::Padding, array.index, title, why, *text).speculative =
        array.uses.obstacle.has_value();
    Rewrite byHand(subject.code());
    if (rewritePitches(byHand, subject.code(), array.uses.indexed, layout, array.elementBytes)) {
        if (const auto shorter = withRoomForLayout(subject, array, layout, byHand))
            subject.propose(FixKind::Padding, array.index, title, why, *shorter).speculative = true;
    }
}

void proposeSwizzle(Subject& subject, const SharedArray& array, const Layout& layout) {
    const std::optional<std::string> text = withLayout(subject, array, layout);
    if (!text) {
        subject.blockedAt(array.index, "An XOR swizzle", array.uses.obstacle);
        return;
    }
    subject.propose(
        FixKind::Swizzle, array.index, fmt::format("Swizzle {} with XOR", array.info->name),
        fmt::format("Within each row of {} bytes, the {}-byte chunks are shuffled by the "
                    "row's number, so that a column of them spreads over the banks.",
                    layout.rowBytes, layout.stepBytes),
        *text);
}

} // namespace

void proposeSharedLayouts(Subject& subject) {
    for (const int index : subject.costlyArrays(Space::Shared)) {
        const SharedArray array = sharedArrayOf(subject, index);
        if (const auto layout = subject.bestLayout(index, paddings(subject, array)))
            proposePadding(subject, array, *layout);
        if (const auto layout = subject.bestLayout(index, swizzles(subject, array)))
            proposeSwizzle(subject, array, *layout);
    }
}

} // namespace warpscope::advice
