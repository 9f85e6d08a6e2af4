// Tiles in shared memory for a loop like a matrix product's. A load whose index depends on the
// loop's counter and on a thread's row alone is the same along that row, so the row's threads can
// each fetch one step of it for all. The same holds for columns. Sums keep their order.
// One thread fetches for others, so whatever we cannot show to be the same along its row is taken
// to differ.

#include "model/advice/kernel_body.h"
#include "model/advice/variables.h"
#include "model/tokens/operators.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope::advice {
namespace {

constexpr unsigned kByColumn = 1;
constexpr unsigned kByRow = 2;
constexpr unsigned kByBoth = kByColumn | kByRow;
constexpr std::uint64_t kShallowestTile = 4;

const Declaration* declarationStarting(const Code& code, Span statement) {
    const auto declared = std::ranges::find_if(code.declarations(), [&](const Declaration& each) {
        return each.type.begin == statement.begin;
    });
    return declared == code.declarations().end() ? nullptr : &*declared;
}

/// A declaration that a thread may run even if it is out of range.
bool isHoistedWhole(const Code& code, Span statement) {
    return declarationStarting(code, statement) != nullptr && onlyComputes(code, statement);
}

/// Any other declaration before the loop needs one value that can stand under a test.
bool mayLeaveItsGuard(const Code& code, Span statement) {
    const Declaration* declared = declarationStarting(code, statement);
    return declared == nullptr ||
           onlyComputes(code, {declared->initialiser.begin, statement.end}) ||
           (code[declared->declarator.end].is(";") && !hasSideEffects(code, declared->initialiser));
}

/// Which of a thread's two coordinates in its block the kernel's values depend on.
class ThreadPlane {
public:
    /// A block of one dimension counts if it is cut as `threadIdx.x / n` and `threadIdx.x % n`.
    ThreadPlane(const Subject& subject, const KernelBody& body, const Dim3& block)
        : columns(block.x), rows(block.y), subject(subject), code(subject.code()),
          cut(block.y == 1) {
        if (cut) {
            columns = rows = std::llround(std::sqrt(block.x));
            column = fmt::format("threadIdx.x % {}", columns);
            row = fmt::format("threadIdx.x / {}", columns);
            for (std::size_t at = body.braces.begin; at < body.braces.end; ++at)
                if (code.spellingOf({at, at + 4}) == "threadIdx . x %" &&
                    !subject.isFixed({at + 4, at + 5}))
                    openSide = code[at + 4].text;
        }
        for (const Span statement : body.prologue)
            follow(statement, true);
        // Threads that are out of range run only the declarations of the work.
        for (const Span statement : body.work)
            follow(statement, body.guards.empty() || isHoistedWhole(code, statement));
        // A value that changes later must be known as such from the start.
        for (const Span statement : body.prologue)
            follow(statement, true);
    }

    unsigned dependenceOf(Span span) const {
        unsigned coordinates = 0;
        for (std::size_t at = span.begin; at < span.end; ++at) {
            if (const auto found = byName.find(code[at].text);
                found != byName.end() && !code[at - 1].is("."))
                coordinates |= found->second;
            // A macro may name the kernel's variables.
            if (const Macro* macro = code.macroNamed(code[at].text);
                macro != nullptr && dependsOn(code, macro->body, [&](std::size_t name) {
                    return !isMacroParameter(code, name) && byName.contains(code[name].text) &&
                           byName.at(code[name].text) != 0;
                }))
                coordinates = kByBoth;
            if (!code[at].is("threadIdx"))
                continue;
            coordinates |= coordinateAt(at);
        }
        return coordinates;
    }

    std::uint64_t columns;
    std::uint64_t rows;
    std::string column = "threadIdx.x";
    std::string row = "threadIdx.y";
    std::string openSide; ///< The n of the cut, if it is a template's or was assumed.

private:
    unsigned coordinateAt(std::size_t threadIndex) const {
        const std::string& axis = code[threadIndex + 2].text;
        if (!cut)
            return axis == "x" ? kByColumn : axis == "y" ? kByRow : kByBoth;
        const std::size_t sign = threadIndex + 3;
        const Span divisor{sign + 1, sign + 2};
        if (axis != "x" || source::isOneOf(code[threadIndex - 1].text, {"*", "/", "%"}) ||
            (subject.isFixed(divisor) ? subject.valueOf(divisor) != columns
                                      : code[divisor.begin].text != openSide))
            return kByBoth;
        return code[sign].is("%") ? kByColumn : code[sign].is("/") ? kByRow : kByBoth;
    }

    /// A variable is followed through statements that every thread runs once, and through the head
    /// of a counted loop. Any other change may differ between any two threads.
    void follow(Span statement, bool runByAll) {
        const std::optional<CountedLoop> loop = countedLoopAt(code, statement);
        for (std::size_t at = statement.begin; at < statement.end; ++at) {
            if (!code[at].isIdentifier() || !changesAt(code, at) ||
                (loop && code[at].is(loop->counter)))
                continue;
            const Span value{at + 2, code.nextOutside(at, {",", ";"})};
            const bool plain = runByAll && source::isAssignmentSign(code[at + 1].text) &&
                               code.enclosing(at) == code.enclosing(statement.begin) &&
                               !code[statement.begin].is("if") &&
                               isUnconditionalIn(code, statement, at);
            byName[code[at].text] |= plain ? dependenceOf(value) : kByBoth;
        }
    }

    const Subject& subject;
    const Code& code;
    bool cut;
    std::map<std::string, unsigned> byName;
};

/// A load that the threads of a row, or of a column, have in common.
struct CommonLoad {
    Span tokens;
    unsigned coordinate = 0;
    const Declaration* array = nullptr;
    std::string tile;
};

/// Whether the kernel only ever loads elements of an array, so that they may be loaded early.
bool isOnlyRead(const Code& code, const KernelBody& body, const Declaration& array) {
    for (std::size_t at = body.braces.begin; at < body.braces.end; ++at) {
        const bool named = code[at].is(code[array.name].text) && !code[at - 1].is(".");
        const bool moved = source::isOneOf(code[at + 1].text, {"+=", "-="});
        if (named && !moved && !code.mentions(array.type, "const") &&
            (!code[at + 1].is("[") || isWrittenAt(code, accessAt(code, at))))
            return false;
    }
    return true;
}

/// Whether every array that some tokens load from is only read.
bool loadsOnlyConstants(const Code& code, const KernelBody& body, Span tokens) {
    return !dependsOn(code, tokens, [&](std::size_t name) {
        const Declaration* array =
            code[name + 1].is("[") ? pointerParameterAt(code, name) : nullptr;
        return code[name + 1].is("[") && (array == nullptr || !isOnlyRead(code, body, *array));
    });
}

/// A load that a test protects must not be made before that test.
bool runsInEveryStep(const Code& code, const CountedLoop& loop, std::size_t token) {
    return !code.mentions(loop.whole, "continue") &&
           std::ranges::any_of(loop.statements, [&](Span statement) {
               return statement.contains(token) && !code[statement.begin].is("{") &&
                      isUnconditionalIn(code, statement, token);
           });
}

std::vector<CommonLoad> commonLoadsOf(const Code& code, const KernelBody& body,
                                      const CountedLoop& loop, const ThreadPlane& plane) {
    std::vector<CommonLoad> loads;
    for (std::size_t at = loop.whole.begin; at < loop.whole.end; ++at) {
        const std::vector<Span> subscripts = code.subscriptsAfter(at);
        const Declaration* array = subscripts.empty() ? nullptr : pointerParameterAt(code, at);
        if (array == nullptr)
            continue;
        const Span tokens{at, subscripts.back().end + 1};
        const unsigned coordinate = plane.dependenceOf(tokens);
        if (!code.mentions(tokens, loop.counter) || subscripts.size() != array->rank() ||
            isWrittenAt(code, tokens) || hasSideEffects(code, tokens) ||
            !runsInEveryStep(code, loop, at) || !loadsOnlyConstants(code, body, tokens) ||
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
    std::string write(std::size_t position, const std::string& blockText) {
        writer.line(fmt::format("// The tiles are for blocks of {} threads.", blockText));
        for (const CommonLoad& load : loads)
            writer.line(fmt::format("__shared__ {} {}[{}][{}];", elementTypeOf(code, *load.array),
                                    load.tile, load.coordinate == kByRow ? plane.rows : depth,
                                    load.coordinate == kByRow ? depth : plane.columns));
        for (const Span statement : body.prologue)
            writer.statement(unedited, statement);
        for (const Span statement : std::span(body.work).first(position))
            writeBeforeLoop(statement);
        writer.commentsOf({body.work[position].begin, loop.statements.front().begin});
        writer.open(fmt::format("for ({3} {0} = 0; {0} < {1}; {0} += {2})", start, bound, depth,
                                counterType));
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
        const Declaration* declared = declarationStarting(code, statement);
        if (declared == nullptr) {
            writeGuarded({&statement, 1});
            return;
        }
        Rewrite edits(code);
        if (!inRange.empty() && !onlyComputes(code, declared->initialiser))
            edits.wrap(declared->initialiser, inRange + " ? ", " : 0");
        writer.statement(edits, statement);
    }

    void writeFetch(const CommonLoad& load) {
        const bool byRow = load.coordinate == kByRow;
        const std::string& along = byRow ? plane.column : plane.row;
        const std::string step = fmt::format("{} + int({})", start, along);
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
        if (loop.statements.size() > 1 || !code[statement.begin + 1].is("+=") ||
            storesToMemoryAt(code, statement.begin))
            return false;
        std::size_t at = statement.begin + 2;
        for (; at < statement.end && code[at].isIdentifier() && !code[at].is(loop.counter); ++at) {
            const auto load = std::ranges::find_if(
                loads, [&](const CommonLoad& each) { return each.tokens.begin == at; });
            if (load == loads.end() && code.declarationOf(at) == nullptr)
                return false;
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
    std::string counterType = code.textOf(loop.type);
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
    const ThreadPlane plane(subject, *body, launch.shape.block);
    const bool rectangular = std::ranges::none_of(body->guards, [&](const Guard& each) {
        return plane.dependenceOf(each.tokens) == kByBoth ||
               !loadsOnlyConstants(code, *body, each.tokens);
    });
    if (!rectangular || plane.columns * plane.rows != launch.shape.block.count() ||
        std::min(plane.columns, plane.rows) < kShallowestTile)
        return;
    for (std::size_t position = 0; position < body->work.size(); ++position) {
        const std::optional<CountedLoop> loop = countedLoopAt(code, body->work[position]);
        if (!loop && !body->guards.empty() && !mayLeaveItsGuard(code, body->work[position]))
            return;
        // Every thread must pass the same barriers, and a macro would miss the counter's new name.
        if (!loop || plane.dependenceOf(loop->bound) != 0 || !onlyComputes(code, loop->bound) ||
            std::ranges::any_of(code.macros(), [&](const Macro& macro) {
                return code.mentions(loop->whole, code[macro.name].text) &&
                       dependsOn(code, macro.body, [&](std::size_t name) {
                           return code[name].is(loop->counter) && !isMacroParameter(code, name);
                       });
            }))
            continue;
        std::vector<CommonLoad> loads = commonLoadsOf(code, *body, *loop, plane);
        if (loads.empty() || loop->statements.empty())
            continue;
        Tiling tiling(code, *body, plane, *loop, std::move(loads));
        Premise premise = blockShapePremise(launch.shape.block);
        if (!plane.openSide.empty())
            premise.addTrial(fmt::format("{} is {}", plane.openSide, plane.columns));
        subject
            .propose(
                FixKind::SharedTiles, -1,
                fmt::format("Keep tiles of {} steps of the loop in shared memory",
                            tiling.tileDepth()),
                "The threads of a row load the same values, and so do those of a column. In tiles, "
                "each is loaded once for the whole block. The tiles' sizes are the block's.",
                tiling.write(position, source::sidesOf(launch.shape.block, " x ")))
            .premise = std::move(premise);
        return;
    }
}

} // namespace warpscope::advice
