// A thread's own indexed array, moved to a column of shared memory.

#include "model/advice/subject.h"

#include "model/advice/rewrite.h"
#include "model/base/rounding.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

std::string threadInBlock(const Dim3& block) {
    if (block.z > 1)
        return "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x";
    return block.y > 1 ? "threadIdx.y * blockDim.x + threadIdx.x" : "threadIdx.x";
}

/// Shared memory takes no initialiser, so each thread fills its own column.
std::optional<std::string> fillingStatements(const Code& code, const Declaration& declaration,
                                             const std::string& column) {
    const Span values = declaration.initialiser;
    if (values.empty())
        return "";
    const std::vector<Span> items = code.listAfter(values.begin);
    const bool zeros = std::all_of(items.begin(), items.end(), [&](Span item) {
        return code.textOf(item).find_first_not_of("0.fu{} ") == std::string::npos;
    });
    if (!code[values.begin].is("{") || (!zeros && declaration.extents.size() > 1))
        return std::nullopt;
    const std::string& name = code[declaration.name].text;
    std::string statements;
    std::string element = name;
    for (std::size_t level = 0; level < declaration.extents.size(); ++level) {
        const std::string index = code.freshName(fmt::format("k{}", level));
        statements += fmt::format(" for (int {0} = 0; {0} < {1}; ++{0})", index,
                                  code.operandOf(declaration.extents[level]));
        element += fmt::format("[{}]", index);
    }
    statements += fmt::format(" {}{} = 0;", element, column);
    for (std::size_t item = 0; !zeros && item < items.size(); ++item)
        statements += fmt::format(" {}[{}]{} = {};", name, item, column, code.textOf(items[item]));
    return statements;
}

bool moveDeclaration(Rewrite& rewrite, const Code& code, const Declaration& declaration,
                     std::uint64_t threads, const std::string& column) {
    const std::optional<std::string> filling = fillingStatements(code, declaration, column);
    // The filling becomes statements of its own, which a `for` has no room for.
    if (!filling || declaration.extents.front().empty() ||
        code[code.enclosing(declaration.name)].is("("))
        return false;
    std::string type;
    for (std::size_t at = declaration.type.begin; at < declaration.type.end; ++at)
        type += code[at].is("const") ? "" : code[at].text + " ";
    const std::string moved = fmt::format(
        "__shared__ {}{}[{}];{}", type,
        code.textOf({declaration.name, declaration.extents.back().end + 1}), threads, *filling);
    const Span declarator = declaration.declarator;
    const bool first = declarator.begin == declaration.type.end;
    const std::string rest =
        code[declarator.end].is(",") ? " " + code.textOf(declaration.type) : "";
    rewrite.replace({first ? declaration.type.begin : declarator.begin - 1, declarator.end + 1},
                    (first ? "" : "; ") + moved + rest);
    return true;
}

void proposeMove(Subject& subject, int index) {
    const Code& code = subject.code();
    const ArrayInfo& info = subject.array(index);
    const std::optional<std::size_t> name = subject.nameOf(info);
    const ArrayUses uses = name ? findUses(code, *name) : ArrayUses{};
    const Declaration* declaration = name ? code.declarationOf(*name) : nullptr;
    const Dim3& block =
        subject.run().report.launches[subject.accessesTo(index).front()->launch].shape.block;
    const std::uint64_t threads = roundedUp(block.count(), kWarpLanes);
    const std::string column = fmt::format("[{}]", threadInBlock(block));

    Rewrite rewrite(code);
    // Through a pointer, the next element would be another thread's.
    std::optional<std::size_t> obstacle = uses.obstacle ? uses.obstacle : uses.doubt;
    if (uses.widestCast > 0 ||
        (declaration != nullptr && code.mentions(declaration->type, "static")))
        obstacle = name;
    for (const IndexUse& use : uses.indexed) {
        const Declaration* through = code.declarationOf(use.name);
        if (!code[use.name + 1].is("[") || (through != nullptr && through != declaration))
            obstacle = use.name;
        rewrite.append(use.indices.back().end, column);
    }
    if (declaration == nullptr) {
        rewrite.insertAbove(0,
                            fmt::format("__shared__ {} {}[{}][{}];\n", info.elementType, info.name,
                                        info.bytes / std::max(info.elementBytes, 1), threads));
    } else if (!moveDeclaration(rewrite, code, *declaration, threads, column)) {
        obstacle = name;
    }
    if (!name || obstacle) {
        subject.blockedAt(index, "Moving it to shared memory", obstacle);
        return;
    }
    subject
        .propose(FixKind::LocalToShared, index, fmt::format("Move {} to shared memory", info.name),
                 "In local memory each different index is another line. As [index][thread] in "
                 "shared memory, every lane keeps to its own bank, whatever its index.",
                 rewrite.text())
        .premise = Premise::onShape(fmt::format("blocks have at most {} threads{}", threads,
                                                block.z > 1   ? ""
                                                : block.y > 1 ? ", in x and y alone"
                                                              : ", in x alone"),
                                    [block, threads](const LaunchShape& shape) {
                                        return shape.block.count() <= threads &&
                                               (block.z > 1 || shape.block.z == 1) &&
                                               (block.z > 1 || block.y > 1 || shape.block.y == 1);
                                    });
}

} // namespace

void proposeSharedForLocal(Subject& subject) {
    for (const int index : subject.costlyArrays(Space::Local))
        proposeMove(subject, index);
}

} // namespace warpscope::advice
