// Giving the same work to other threads of the same launch. Any permutation of a block's threads
// keeps the results, as long as all of the kernel's code sees it and none of that code cares which
// threads share a warp.

#include "model/advice/reach.h"
#include "model/advice/statements.h"
#include "model/advice/thread_mapping.h"
#include "model/advice/variables.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

/// Numbers a block's threads with y varying fastest, in a block of any shape.
std::string withTurnedThreads(const Code& code, const Mapping& mapping,
                              const std::vector<std::size_t>& indices) {
    const Function* kernel = mapping.kernel;
    const Span body = kernel != nullptr ? code.bodyOf(*kernel) : Span{0, code.size()};
    const bool inBody =
        std::ranges::all_of(indices, [&](std::size_t at) { return body.contains(at); });
    const std::string x = code.freshName("threadX");
    const std::string y = code.freshName("threadY");
    Rewrite rewrite(code);
    for (const std::size_t at : indices)
        rewrite.replace({at, at + 3}, (code[at + 2].is("x") ? x : y) + (inBody ? "" : "()"));

    const std::string thread = "(threadIdx.y * blockDim.x + threadIdx.x)";
    const std::string comment = "// Neighbouring lanes differ in y, in a block of any shape.";
    if (!inBody) {
        rewrite.insertAbove(
            indices.front(),
            fmt::format("{0}\n__device__ inline unsigned {1}() {{ return {3} / blockDim.y; }}\n"
                        "__device__ inline unsigned {2}() {{ return {3} % blockDim.y; }}\n",
                        comment, x, y, thread));
        return rewrite.text();
    }
    const std::size_t first = afterDirectives(code, body.begin + 1);
    const bool ownLine = kernel == nullptr || code[body.begin + 1].startsLine;
    const std::string_view margin = kernel == nullptr ? ""
                                    : ownLine         ? indentationAt(code, first)
                                                      : "    ";
    const std::string lines = fmt::format("{0}{1}\n{0}const unsigned {2} = {4} / blockDim.y;\n"
                                          "{0}const unsigned {3} = {4} % blockDim.y;",
                                          margin, comment, x, y, thread);
    if (kernel == nullptr)
        rewrite.insertAbove(0, lines + "\n");
    else
        rewrite.append(body.begin, "\n" + lines + (ownLine ? "" : "\n   "));
    return rewrite.text();
}

void proposeTurnedThreads(Subject& subject, const Mapping& mapping) {
    const Code& code = subject.code();
    const std::vector<std::size_t> indices = mapping.axesOf({"threadIdx"});
    if (indices.empty())
        return;
    if (const std::optional<std::string> obstacle = mapping.obstacleTo({"threadIdx"})) {
        subject.threadObstacle = *obstacle;
        return;
    }
    subject.propose(FixKind::ThreadRoles, -1, "Let the lanes of a warp run along y",
                    fmt::format("{} The block's threads are numbered anew, and the launch stays.",
                                kWhyRolesMatter),
                    withTurnedThreads(code, mapping, indices));
    const Dim3& block = mapping.launch->shape.block;
    if (block.x != block.y)
        return;
    subject
        .propose(FixKind::ThreadRoles, -1, "Swap the roles of threadIdx.x and threadIdx.y",
                 std::string(kWhyRolesMatter), mapping.withSwappedAxes({"threadIdx"}))
        .premise = Premise::onShape("blocks are square", [](const LaunchShape& shape) {
        return shape.block.x == shape.block.y;
    });
}

/// `t % d` and `t / d`, which cut a row and a column from one index.
struct Cut {
    Span index;
    Span divisor;
    std::vector<std::size_t> signs;
};

std::map<std::string, Cut> cutsIn(const Code& code, const Mapping& mapping) {
    std::map<std::string, Cut> cuts; // By their operands.
    for (const std::size_t at : mapping.reach.tokens()) {
        const Span index{at - (code[at - 2].is(".") ? 3 : 1), at};
        const Span divisor = accessAt(code, at + 1);
        // In `a * t / d` it is not t that is divided.
        if ((!code[at].is("/") && !code[at].is("%")) || !code[at - 1].isIdentifier() ||
            code[at + 1].is("(") || code[divisor.end].is("(") ||
            code.mentionsAnyOf({index.begin - 1, index.begin}, {"*", "/", "%"}))
            continue;
        cuts.try_emplace(code.spellingOf(index) + " " + code.spellingOf(divisor),
                         Cut{index, divisor})
            .first->second.signs.push_back(at);
    }
    std::erase_if(cuts, [&](const auto& entry) {
        const std::vector<std::size_t>& signs = entry.second.signs;
        return signs.size() != 2 || code[signs[0]].is(code[signs[1]].text);
    });
    return cuts;
}

/// The m of a test `t < d * m`.
std::optional<Span> otherFactorOf(const Code& code, const Cut& cut) {
    const std::optional<Span> bound = upperBoundOf(code, cut.index, cut.signs[0]);
    const std::vector<Span> factors =
        bound ? operandsOf(code, definitionOf(code, *bound), "*") : std::vector<Span>{};
    for (std::size_t at = 0; factors.size() == 2 && at < 2; ++at) {
        if (code.spellingOf(factors[at]) == code.spellingOf(cut.divisor))
            return factors[1 - at];
    }
    return std::nullopt;
}

/// Over d * m values of t, (t % d, t / d) and (t / m, t % m) are the same pairs in another order.
void proposeSwappedCut(Subject& subject, const Mapping& mapping, const Cut& cut) {
    const Code& code = subject.code();
    const std::optional<Span> factor = otherFactorOf(code, cut);
    const std::string divisor = code.textOf(cut.divisor);
    Rewrite rewrite(code);
    for (const std::size_t sign : cut.signs) {
        rewrite.replace(sign, code[sign].is("/") ? "%" : "/");
        if (factor)
            rewrite.replace(accessAt(code, sign + 1), code.operandOf(*factor));
    }
    Candidate& candidate = subject.propose(
        FixKind::ThreadRoles, -1, fmt::format("Swap the roles of / {0} and % {0}", divisor),
        "Neighbouring lanes differ in the remainder, so it should be the index that walks along "
        "memory.",
        rewrite.text());

    const std::uint64_t threads = mapping.launch->shape.block.x;
    const bool wholeBlock = !factor && code.spellingOf(cut.index) == "threadIdx . x" &&
                            mapping.axesOf({"threadIdx"}).size() == cut.signs.size() &&
                            !mapping.obstacleTo({"threadIdx"});
    const std::optional<std::uint64_t> side = subject.valueOf(cut.divisor);
    if (wholeBlock && side && *side * *side == threads) {
        candidate.premise = Premise::onShape(
            fmt::format("blocks are {} threads wide", threads),
            [threads](const LaunchShape& shape) { return shape.block.x == threads; });
        return;
    }
    candidate.movesWorkBetweenBlocks = true;
    candidate.premise = Premise::byResults(
        factor ? fmt::format("the launch takes {} through all of its {} * {} values",
                             code.textOf(cut.index), divisor, code.operandOf(*factor))
               : "");
}

} // namespace

void proposeThreadRoles(Subject& subject, const Mapping& mapping) {
    if (mapping.launch->shape.block.y > 1)
        proposeTurnedThreads(subject, mapping);
    for (const auto& [operands, cut] : cutsIn(subject.code(), mapping))
        proposeSwappedCut(subject, mapping, cut);
}

} // namespace warpscope::advice
