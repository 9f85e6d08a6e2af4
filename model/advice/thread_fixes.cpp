// Giving the same work to other threads: swapped roles, and other block shapes.

#include "model/advice/rewrite.h"
#include "model/advice/subject.h"
#include "model/scenario/directive_edits.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

constexpr std::string_view kWhyRolesMatter =
    "The lanes of a warp differ in threadIdx.x, so it should be the index that walks along memory.";

/// A kernel with a costly access, and how it is launched.
struct Mapping {
    const LaunchReport* launch = nullptr;
    std::vector<Span> code; ///< The kernel, and the functions and macros that it may use.
};

Mapping mappingOf(const Subject& subject, const Access& access) {
    const Code& code = subject.code();
    Mapping mapping{&subject.run().report.launches[access.launch], {}};

    std::size_t from = 0;
    for (const Function& function : code.functions()) {
        if (function.kernel && !isKernelOf(code, function, *mapping.launch)) {
            mapping.code.push_back({from, function.whole.begin});
            from = function.whole.end;
        }
    }
    mapping.code.push_back({from, code.size()});
    return mapping;
}

std::string withSwappedAxes(const Code& code, const Mapping& mapping,
                            std::initializer_list<std::string_view> variables) {
    Rewrite rewrite(code);
    for (const Span span : mapping.code) {
        for (std::size_t at = span.begin; at < span.end; ++at) {
            const bool named =
                std::find(variables.begin(), variables.end(), code[at].text) != variables.end();
            if (named && code[at + 1].is(".") && !code[at + 2].is("z"))
                rewrite.replace(at + 2, code[at + 2].is("x") ? "y" : "x");
        }
    }
    return rewrite.text();
}

/// The sides of "dim3(N / 32, N / 8)" as written, so that the launch still follows its parameters.
std::vector<std::string> writtenSides(const std::string& argument) {
    const Code code(argument);
    std::vector<std::string> sides;
    for (const Span side :
         code[0].is("dim3") ? code.listAfter(1) : std::vector<Span>{{0, code.size()}})
        sides.push_back(code.textOf(side));
    sides.resize(std::max<std::size_t>(sides.size(), 2), "1");
    return sides;
}

std::string rescaledSide(const std::string& side, std::uint64_t from, std::uint64_t to) {
    const Code code(side);
    if (from == to)
        return side;
    if (code.size() == 1 && code[0].kind == source::TokenKind::Number)
        return std::to_string(to);
    if (code.size() == 3 && code[1].is("/") &&
        code[2].text.find_first_not_of("0123456789") == std::string::npos &&
        std::stoull(code[2].text) * from % to == 0)
        return fmt::format("{} / {}", code[0].text, std::stoull(code[2].text) * from / to);
    return to % from == 0 ? fmt::format("{} * {}", code.operandOf({0, code.size()}), to / from)
                          : std::to_string(to);
}

std::string rescaledShape(const std::string& argument, Dim3 from, const Dim3& to, bool swapped) {
    std::vector<std::string> sides = writtenSides(argument);
    if (swapped) {
        std::swap(sides[0], sides[1]);
        std::swap(from.x, from.y);
    }
    std::string x = rescaledSide(sides[0], from.x, to.x);
    const std::string y = rescaledSide(sides[1], from.y, to.y);
    if (y == "1" && sides.size() == 2)
        return x;
    return fmt::format("dim3({}, {}{})", x, y, sides.size() > 2 ? ", " + sides[2] : "");
}

/// Proposes `text` under a block of another shape, with the grid that covers the same threads.
void proposeLaunch(Subject& subject, const Mapping& mapping, const std::string& text, Dim3 block,
                   bool swapped) {
    const Run& run = subject.run();
    const LaunchShape& old = mapping.launch->shape;
    Dim3 threads{old.grid.x * old.block.x, old.grid.y * old.block.y, old.grid.z};
    if (swapped)
        std::swap(threads.x, threads.y);
    const Dim3 grid{(threads.x + block.x - 1) / block.x, (threads.y + block.y - 1) / block.y,
                    threads.z};
    const std::string launched =
        !run.outline.hasLaunchDirectives
            ? withGrid(withBlock(text, block), grid)
            : withLaunchArguments(
                  text, [&](std::size_t index, std::vector<std::string>& arguments) {
                      if (index < run.report.launches.size() &&
                          run.report.launches[index].kernel == mapping.launch->kernel) {
                          arguments[0] = rescaledShape(arguments[0], old.grid, grid, swapped);
                          arguments[1] = rescaledShape(arguments[1], old.block, block, swapped);
                      }
                  });
    const std::string shape =
        block.y > 1 ? fmt::format("{} × {}", block.x, block.y) : std::to_string(block.x);
    Candidate& candidate =
        swapped
            ? subject.propose(FixKind::ThreadRoles, -1,
                              fmt::format("Swap the roles of x and y, in blocks of {}", shape),
                              std::string(kWhyRolesMatter), launched)
            : subject.propose(FixKind::BlockShape, -1,
                              fmt::format("Use blocks of {} threads", shape),
                              "The block's width decides which elements one warp takes together, "
                              "and where in a sector it starts.",
                              launched);
    candidate.speculative = !swapped || block.x != old.block.y;
    if (!run.outline.hasLaunchDirectives && subject.code().mentions("<<<")) {
        candidate.fix.hostChange =
            fmt::format("The host must launch it with <<<dim3({}, {}, {}), dim3({}, {}, {})>>>.",
                        grid.x, grid.y, grid.z, block.x, block.y, block.z);
    }
}

void proposeSwaps(Subject& subject, const Mapping& mapping) {
    const Code& code = subject.code();
    const Dim3& block = mapping.launch->shape.block;
    if (block.x == block.y) {
        subject.propose(FixKind::ThreadRoles, -1, "Swap the roles of threadIdx.x and threadIdx.y",
                        std::string(kWhyRolesMatter),
                        withSwappedAxes(code, mapping, {"threadIdx"}));
        if (block.x >= kWarpLanes / 2)
            return;
    }
    const std::string text =
        withSwappedAxes(code, mapping, {"threadIdx", "blockIdx", "blockDim", "gridDim"});
    proposeLaunch(subject, mapping, text, {block.y, block.x, block.z}, true);
    if (block.y < kWarpLanes && block.x * block.y % kWarpLanes == 0 && code.mentions("blockDim"))
        proposeLaunch(subject, mapping, text, {kWarpLanes, block.x * block.y / kWarpLanes, block.z},
                      true);
}

void proposeShapes(Subject& subject, const Mapping& mapping) {
    const Dim3& block = mapping.launch->shape.block;
    if (!subject.code().mentions("blockDim"))
        return;
    if (block.y == 1 && block.x % kWarpLanes != 0)
        proposeLaunch(subject, mapping, subject.code().text(),
                      {std::bit_ceil(block.x | 31), 1, block.z}, false);
    const std::uint64_t threads = (block.x * block.y + kWarpLanes - 1) / kWarpLanes * kWarpLanes;
    for (const std::uint64_t width : {32, 16, 8, 4}) {
        if (block.y > 1 && width != block.x)
            proposeLaunch(subject, mapping, subject.code().text(),
                          {width, threads / width, block.z}, false);
    }
}

/// A row and a column that are cut from one index, as `t % 32` and `t / 32`.
void proposeSwappedDivision(Subject& subject, const Mapping& mapping) {
    const Code& code = subject.code();
    std::map<std::string, std::vector<std::size_t>> operators; // By their operands.
    for (const Span span : mapping.code) {
        for (std::size_t at = span.begin; at < span.end; ++at) {
            if ((code[at].is("/") || code[at].is("%")) && code[at - 1].isIdentifier() &&
                !code[at + 1].is("("))
                operators[code[at - 1].text + " " + code[at + 1].text].push_back(at);
        }
    }
    for (const auto& [operands, places] : operators) {
        if (places.size() != 2 || code[places[0]].is(code[places[1]].text))
            continue;
        Rewrite rewrite(code);
        rewrite.replace(places[0], code[places[1]].text);
        rewrite.replace(places[1], code[places[0]].text);
        subject
            .propose(FixKind::ThreadRoles, -1,
                     fmt::format("Swap the roles of / {0} and % {0}", code[places[0] + 1].text),
                     "Neighbouring lanes differ in the remainder, so it should be the index that "
                     "walks along memory.",
                     rewrite.text())
            .speculative = true;
    }
}

} // namespace

void proposeThreadMappings(Subject& subject) {
    const std::vector<Access>& accesses = subject.accesses();
    if (subject.run().fromTrace || accesses.empty() || !accesses.front().costly())
        return;
    const Mapping mapping = mappingOf(subject, accesses.front());
    if (mapping.launch->shape.block.y > 1 && subject.code().mentions("threadIdx"))
        proposeSwaps(subject, mapping);
    proposeShapes(subject, mapping);
    proposeSwappedDivision(subject, mapping);
}

} // namespace warpscope::advice
