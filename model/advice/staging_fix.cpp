// A transpose through shared memory. The kernel's body is written twice: first it puts each value
// in a tile, and after a barrier it stores it. In the half that walked down a column, each thread
// does the work of another, so that a warp's lanes differ in y.

#include "model/advice/kernel_body.h"

#include "model/advice/variables.h"
#include "model/base/rounding.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

/// `out[index] = value;`
struct SoleStore {
    Span target;
    Span value;
    const Declaration* array = nullptr;
};

/// Each half runs all of the kernel but one side of the store. So this is nothing unless the kernel
/// has one store, does nothing else with its array, and changes no parameter.
std::optional<SoleStore> soleStoreOf(const Code& code, const KernelBody& body) {
    std::vector<std::size_t> stores;
    for (std::size_t at = body.braces.begin; at < body.braces.end; ++at) {
        const Declaration* declaration = code[at].isIdentifier() ? code.declarationOf(at) : nullptr;
        if (declaration != nullptr && declaration->parameter && changesAt(code, at))
            return std::nullopt;
        if (storesToMemoryAt(code, at))
            stores.push_back(at);
        if (code[at].is("threadIdx") && !code[at + 1].is("."))
            return std::nullopt;
    }
    if (stores.size() != 1 || stores[0] < body.work.front().begin)
        return std::nullopt;
    const std::size_t at = stores[0];
    const std::vector<Span> subscripts = code.subscriptsAfter(at);
    const Declaration* array = subscripts.empty() ? nullptr : pointerParameterAt(code, at);
    if (array == nullptr)
        return std::nullopt;
    const std::size_t sign = subscripts.back().end + 1;
    const SoleStore store{{at, sign}, {sign + 1, code.nextOutside(sign, {";", ","})}, array};
    const bool alone = code[sign].is("=") && code[store.value.end].is(";") &&
                       statementsAround(code, at).back().begin == at &&
                       !code.mentions({body.braces.begin, at}, code[at].text) &&
                       !code.mentions({at + 1, body.braces.end}, code[at].text);
    if (!alone || hasSideEffects(code, store.target) || hasSideEffects(code, store.value))
        return std::nullopt;
    return store;
}

/// How often a thread may store. Nothing if that could change with the problem's size or data.
std::optional<std::uint64_t> storesPerThread(const Subject& subject, const KernelBody& body,
                                             const SoleStore& store, const LaunchReport& launch) {
    const Code& code = subject.code();
    std::vector<Span> loops = statementsAround(code, store.target.begin);
    std::erase_if(loops,
                  [&](Span each) { return !code[afterDirectives(code, each.begin)].is("for"); });
    if (loops.size() != 1)
        return loops.empty() ? std::optional<std::uint64_t>(1) : std::nullopt;
    const Span head = headOf(code, loops[0]);
    const bool varies = dependsOn(code, head, [&](std::size_t name) {
        const Declaration* declaration = code.declarationOf(name);
        const bool outer = declaration != nullptr && !head.contains(declaration->name);
        return code[name].is("blockIdx") || code[name].is("gridDim") || code[name + 1].is("[") ||
               (outer && !code.mentionsAnyOf(declaration->type, {"const", "constexpr"}));
    });
    if (varies || !subject.isFixed(head) || changesWithin(code, head, governedBy(code, loops[0])))
        return std::nullopt;
    // The loop alone, without the tests that spare some threads some of its turns.
    BodyWriter writer(code, body);
    for (const Span statement : body.prologue)
        writer.statement(Rewrite(code), statement);
    const std::string probe = code.freshName("probe");
    writer.line(fmt::format("volatile __shared__ int {};", probe));
    writer.line(fmt::format("for ({}) {} = 0;", code.textOf(head), probe));
    const Run counted = subject.probe(writer.finish());
    for (const LaunchReport& each : counted.report.launches) {
        if (each.kernel == launch.kernel && !counted.failed())
            return dividedUp(each.counters().of(Space::Shared, Op::Store).demand.requests,
                             each.shape.warpsPerBlock());
    }
    return std::nullopt;
}

class Staging {
public:
    Staging(const Code& code, const KernelBody& body, const SoleStore& store, Dim3 block,
            std::uint64_t turns)
        : code(code), body(body), store(store), block(block), turns(turns), writer(code, body) {}

    std::string write(bool turnsTheStore) {
        writer.line(fmt::format("// The tile is for blocks of {} x {} threads.", block.x, block.y));
        // A warp that is turned reads 32 / block.y columns, and the padding gives each its banks.
        writer.line(fmt::format("__shared__ {} {}{}[{}][{} + {}];",
                                elementTypeOf(code, *store.array), tile,
                                turns > 1 ? fmt::format("[{}]", turns) : "", block.y, block.x,
                                std::max<std::uint64_t>(kWarpLanes / block.y, 1)));
        writeHalf(store.target, !turnsTheStore);
        writer.line("__syncthreads();");
        writeHalf(store.value, turnsTheStore);
        return writer.finish();
    }

private:
    /// The body, with the tile in place of one side of the store.
    void writeHalf(Span replaced, bool turned) {
        writer.open("");
        const auto [x, y] = turned
                                ? declareTurnedThread()
                                : std::pair<std::string, std::string>("threadIdx.x", "threadIdx.y");
        const std::string turn = code.freshName("turn");
        if (turns > 1)
            writer.line(fmt::format("int {} = 0;", turn));
        Rewrite edits(code);
        edits.replace(replaced,
                      fmt::format("{}{}[{}][{}]", tile, turns > 1 ? "[" + turn + "++]" : "", y, x));
        for (std::size_t at = body.braces.begin; at < body.braces.end; ++at)
            if (code[at].is("threadIdx") && !code[at + 2].is("z") && !replaced.contains(at))
                edits.replace({at, at + 3}, code[at + 2].is("x") ? x : y);
        for (const Span statement : body.prologue)
            writer.statement(edits, statement);
        for (const Span head : body.guardHeads)
            writer.commentsOf(head);
        if (!body.guards.empty())
            writer.open(fmt::format("if ({})", writer.condition(edits, body.guards)));
        for (const Span statement : body.work)
            writer.statement(edits, statement);
        if (!body.guards.empty())
            writer.close();
        writer.close();
    }

    /// Returns what stands for threadIdx.x and threadIdx.y.
    std::pair<std::string, std::string> declareTurnedThread() {
        writer.line("// Here a warp's lanes differ in y, so that they are neighbours in memory.");
        if (block.x == block.y)
            return {"threadIdx.y", "threadIdx.x"};
        const std::string thread = code.freshName("thread");
        const std::string x = code.freshName("threadX");
        const std::string y = code.freshName("threadY");
        writer.line(
            fmt::format("const unsigned {} = threadIdx.y * {} + threadIdx.x;", thread, block.x));
        writer.line(fmt::format("const unsigned {} = {} / {};", x, thread, block.y));
        writer.line(fmt::format("const unsigned {} = {} % {};", y, thread, block.y));
        return {x, y};
    }

    const Code& code;
    const KernelBody& body;
    const SoleStore& store;
    Dim3 block;
    std::uint64_t turns;
    BodyWriter writer;
    std::string tile = code.freshName("tile");
};

} // namespace

void proposeStagedTranspose(Subject& subject) {
    const Access& worst = subject.accesses().front();
    const LaunchReport& launch = subject.run().report.launches[worst.launch];
    const Dim3& block = launch.shape.block;
    if (!worst.costly() || worst.site.space != Space::Global || block.x == 1 || block.y == 1)
        return;
    const Code& code = subject.code();
    const std::optional<KernelBody> body = plainBodyOf(code, launch);
    const std::optional<SoleStore> store = body ? soleStoreOf(code, *body) : std::nullopt;
    const auto isOtherSide = [&](const Access& other) {
        return other.launch == worst.launch && other.site.op != worst.site.op &&
               other.site.space == Space::Global && other.tally.cost() < worst.tally.cost() / 2;
    };
    if (!store || std::ranges::none_of(subject.accesses(), isOtherSide))
        return;
    const std::optional<std::uint64_t> turns = storesPerThread(subject, *body, *store, launch);
    if (!turns || *turns == 0)
        return;
    subject
        .propose(FixKind::StagedTranspose, worst.site.array,
                 fmt::format("Transpose each {} × {} tile in shared memory", block.x, block.y),
                 "One access walks along rows and the other down columns. With a padded tile "
                 "between them, one thread can store what another loaded, and both walk along "
                 "rows. The tile has the block's shape.",
                 Staging(code, *body, *store, block, *turns).write(worst.site.op == Op::Store))
        .premise = blockShapePremise(block);
}

} // namespace warpscope::advice
