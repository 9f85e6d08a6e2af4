// Tiles in shared memory for a loop like a matrix product's. A load whose index depends on the
// loop's counter and on a thread's row alone is the same along that row, so the row's threads can
// each fetch one step of it for all. The same holds for columns. Sums keep their order.

#include "model/advice/kernel_body.h"
#include "model/advice/rewrite.h"
#include "model/tokens/operators.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope::advice {
namespace {

constexpr unsigned kByColumn = 1;
constexpr unsigned kByRow = 2;
constexpr std::uint64_t kShallowestTile = 4;

/// Which of a thread's two coordinates in its block the kernel's values depend on.
class ThreadPlane {
public:
    /// A block of one dimension counts if it is cut as `threadIdx.x / n` and `threadIdx.x % n`.
    ThreadPlane(const Code& code, Span body, const Dim3& block)
        : columns(block.x), rows(block.y), code(code), cut(block.y == 1) {
        if (cut) {
            columns = rows = std::llround(std::sqrt(block.x));
            column = fmt::format("threadIdx.x % {}", columns);
            row = fmt::format("threadIdx.x / {}", columns);
        }
        for (std::size_t at = body.begin; at < body.end; ++at)
            if (code[at].isIdentifier() && source::isAssignmentSign(code[at + 1].text))
                byName[code[at].text] |= dependenceOf({at + 2, code.nextOutside(at, {",", ";"})});
    }

    unsigned dependenceOf(Span span) const {
        unsigned coordinates = 0;
        for (std::size_t at = span.begin; at < span.end; ++at) {
            if (const auto found = byName.find(code[at].text);
                found != byName.end() && !code[at - 1].is("."))
                coordinates |= found->second;
            if (!code[at].is("threadIdx"))
                continue;
            const std::string& which = code[at + (cut ? 3 : 2)].text;
            coordinates |= source::isOneOf(which, {"x", "%"})   ? kByColumn
                           : source::isOneOf(which, {"y", "/"}) ? kByRow
                                                                : kByColumn | kByRow;
        }
        return coordinates;
    }

    std::uint64_t columns;
    std::uint64_t rows;
    std::string column = "threadIdx.x";
    std::string row = "threadIdx.y";

private:
    const Code& code;
    bool cut;
    std::map<std::string, unsigned> byName;
};

/// `for (int k = 0; k < bound; ++k) statements`
struct CountedLoop {
    std::string counter;
    Span bound;
    Span whole;
    std::vector<Span> statements;
};

std::optional<CountedLoop> countedLoopAt(const Code& code, Span statement) {
    const Span governed = governedBy(code, statement);
    const std::size_t open = code.partner(governed.begin - 1);
    if (!statement.contains(open) || !code[open - 1].is("for"))
        return std::nullopt;
    const std::size_t test = code.nextOutside(open + 1, {";"}) + 1;
    const std::size_t step = code.nextOutside(test, {";", "&&", "||", ","}) + 1;
    const std::string& counter = code[test].text;
    std::string counting = code.textOf({step, governed.begin - 1});
    std::erase(counting, ' ');
    if (!code[test - 4].is(counter) || !code[test - 2].is("0") || !code[test + 1].is("<") ||
        !source::isOneOf(counting, {counter + "++", "++" + counter, counter + "+=1"}))
        return std::nullopt;
    return CountedLoop{counter, {test + 2, step - 1}, governed, statementsOf(code, governed)};
}

/// A load that the threads of a row, or of a column, have in common.
struct CommonLoad {
    Span tokens;
    unsigned coordinate = 0;
    const Declaration* array = nullptr;
    std::string tile;
};

std::vector<CommonLoad> commonLoadsOf(const Code& code, const CountedLoop& loop,
                                      const ThreadPlane& plane) {
    std::vector<CommonLoad> loads;
    for (std::size_t at = loop.whole.begin; at < loop.whole.end; ++at) {
        const std::vector<Span> subscripts = code.subscriptsAfter(at);
        const Declaration* array = subscripts.empty() ? nullptr : pointerParameterAt(code, at);
        if (array == nullptr)
            continue;
        const Span tokens{at, subscripts.back().end + 1};
        const unsigned coordinate = plane.dependenceOf(tokens);
        if (!code.mentions(tokens, loop.counter) ||
            source::isAssignmentSign(code[tokens.end].text) ||
            (coordinate != kByRow && coordinate != kByColumn))
            continue;
        const auto earlier = std::ranges::count(loads, array, &CommonLoad::array);
        loads.push_back(
            {tokens, coordinate, array,
             code.freshName(fmt::format("{}Tile{}", code[at].text, std::string(earlier, '_')))});
        at = tokens.end - 1;
    }
    return loads;
}

class Tiling {
public:
    Tiling(const Code& code, const KernelBody& body, const ThreadPlane& plane, CountedLoop loop,
           std::vector<CommonLoad> loads)
        : code(code), body(body), plane(plane), loop(std::move(loop)), loads(std::move(loads)),
          writer(code, body) {}

    /// `position` is the loop's among the statements of the work.
    std::string write(std::size_t position) {
        for (const CommonLoad& load : loads)
            writer.line(fmt::format("__shared__ {} {}[{}][{}];", elementTypeOf(code, *load.array),
                                    load.tile, load.coordinate == kByRow ? plane.rows : depth,
                                    load.coordinate == kByRow ? depth : plane.columns));
        for (const Span statement : body.prologue)
            writer.statement(unedited, statement);
        for (const Span statement : std::span(body.work).first(position))
            writeBeforeLoop(statement);
        writer.commentsOf({body.work[position].begin, loop.statements.front().begin});
        writer.open(fmt::format("for (int {0} = 0; {0} < {1}; {0} += {2})", start, bound, depth));
        for (const CommonLoad& load : loads)
            writeFetch(load);
        writer.line("__syncthreads();");
        writeInnerLoop();
        writer.line("__syncthreads();");
        writer.close();
        for (const Span head : body.guardHeads)
            writer.commentsOf(head);
        writeGuarded(std::span(body.work).subspan(position + 1));
        return writer.finish();
    }

    std::uint64_t tileDepth() const { return depth; }

private:
    void writeGuarded(std::span<const Span> statements) {
        const bool guarded = !inRange.empty() && !statements.empty();
        if (guarded)
            writer.open(fmt::format("if ({})", inRange));
        for (const Span statement : statements)
            writer.statement(unedited, statement);
        if (guarded)
            writer.close();
    }

    /// Declarations leave the guard, since every thread must reach the barriers.
    void writeBeforeLoop(Span statement) {
        const auto declared =
            std::ranges::find_if(code.declarations(), [&](const Declaration& each) {
                return each.type.begin == statement.begin;
            });
        if (declared == code.declarations().end()) {
            writeGuarded({&statement, 1});
            return;
        }
        Rewrite edits(code);
        if (!inRange.empty() && code.mentions(declared->initialiser, "["))
            edits.wrap(declared->initialiser, inRange + " ? ", " : 0");
        writer.statement(edits, statement);
    }

    void writeFetch(const CommonLoad& load) {
        const bool byRow = load.coordinate == kByRow;
        const std::string& along = byRow ? plane.column : plane.row;
        const std::string step = fmt::format("{} + {}", start, along);
        Rewrite edits(code);
        replaceCounter(edits, load.tokens, "(" + step + ")");
        std::vector<Guard> guards = body.guards;
        std::erase_if(guards, [&](const Guard& each) {
            return (plane.dependenceOf(each.tokens) & ~load.coordinate) != 0;
        });
        const bool spare = (byRow ? plane.columns : plane.rows) > depth;
        if (spare)
            writer.open(fmt::format("if ({} < {})", along, depth));
        writer.line(fmt::format("{}[{}][{}] = {}{}{} < {} ? {} : 0;", load.tile, plane.row,
                                plane.column, writer.condition(unedited, guards),
                                guards.empty() ? "" : " && ", step, bound,
                                edits.textOf(load.tokens)));
        if (spare)
            writer.close();
    }

    void writeInnerLoop() {
        const std::string& k = loop.counter;
        Rewrite edits(code);
        std::size_t from = loop.whole.begin;
        for (const CommonLoad& load : loads) {
            replaceCounter(edits, {from, load.tokens.begin}, fmt::format("({} + {})", start, k));
            edits.replace(load.tokens, load.coordinate == kByRow
                                           ? fmt::format("{}[{}][{}]", load.tile, plane.row, k)
                                           : fmt::format("{}[{}][{}]", load.tile, k, plane.column));
            from = load.tokens.end;
        }
        replaceCounter(edits, {from, loop.whole.end}, fmt::format("({} + {})", start, k));
        const std::string limits = addsOnlyProducts()
                                       ? ""
                                       : fmt::format(" && {} + {} < {}{}{}", start, k, bound,
                                                     inRange.empty() ? "" : " && ", inRange);
        writer.open(fmt::format("for (int {0} = 0; {0} < {1}{2}; ++{0})", k, depth, limits));
        for (const Span statement : loop.statements)
            writer.statement(edits, statement);
        writer.close();
    }

    /// In `sum += a[..] * b[..]` the zeros past the edges do no harm, so it needs no test.
    bool addsOnlyProducts() const {
        const Span statement = loop.statements.front();
        if (loop.statements.size() > 1 || !code[statement.begin + 1].is("+="))
            return false;
        std::size_t at = statement.begin + 2;
        for (; at < statement.end && code[at].isIdentifier() && !code[at].is(loop.counter); ++at) {
            const auto load = std::ranges::find_if(
                loads, [&](const CommonLoad& each) { return each.tokens.begin == at; });
            at = load != loads.end() ? load->tokens.end : at + 1;
            if (!code[at].is("*"))
                break;
        }
        return at + 1 == statement.end;
    }

    void replaceCounter(Rewrite& edits, Span span, const std::string& text) const {
        for (std::size_t at = span.begin; at < span.end; ++at)
            if (code[at].is(loop.counter) && !code[at - 1].is("."))
                edits.replace(at, text);
    }

    const Code& code;
    const KernelBody& body;
    const ThreadPlane& plane;
    CountedLoop loop;
    std::vector<CommonLoad> loads;
    BodyWriter writer;
    Rewrite unedited{code};
    std::uint64_t depth = std::min(plane.columns, plane.rows);
    std::string start = code.freshName(loop.counter + "0");
    std::string bound = code.operandOf(loop.bound);
    std::string inRange = writer.condition(unedited, body.guards);
};

} // namespace

void proposeSharedTiles(Subject& subject) {
    const Code& code = subject.code();
    const LaunchReport& launch = subject.run().report.launches[subject.accesses().front().launch];
    const std::optional<KernelBody> body = plainBodyOf(code, launch);
    if (!body)
        return;
    const ThreadPlane plane(code, body->braces, launch.shape.block);
    const bool rectangular = std::ranges::none_of(body->guards, [&](const Guard& each) {
        return plane.dependenceOf(each.tokens) == (kByRow | kByColumn);
    });
    if (!rectangular || plane.columns * plane.rows != launch.shape.block.count() ||
        std::min(plane.columns, plane.rows) < kShallowestTile)
        return;
    for (std::size_t position = 0; position < body->work.size(); ++position) {
        const std::optional<CountedLoop> loop = countedLoopAt(code, body->work[position]);
        if (!loop || plane.dependenceOf(loop->bound) != 0)
            continue;
        std::vector<CommonLoad> loads = commonLoadsOf(code, *loop, plane);
        if (loads.empty() || loop->statements.empty())
            continue;
        Tiling tiling(code, *body, plane, *loop, std::move(loads));
        subject
            .propose(
                FixKind::SharedTiles, -1,
                fmt::format("Keep tiles of {} steps of the loop in shared memory",
                            tiling.tileDepth()),
                "The threads of a row load the same values, and so do those of a column. In tiles, "
                "each is loaded once for the whole block. The tiles' sizes are the block's.",
                tiling.write(position))
            .speculative = true;
        return;
    }
}

} // namespace warpscope::advice
