// A transpose through shared memory. The kernel's body is written twice: first it puts each value
// in a tile, and after a barrier it stores it. In the half that walked down a column, each thread
// does the work of another, so that a warp's lanes differ in y.

#include "model/advice/kernel_body.h"

#include "model/advice/rewrite.h"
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

/// Nothing unless the kernel has one store, and does nothing else with its array.
std::optional<SoleStore> soleStoreOf(const Code& code, const KernelBody& body) {
    for (std::size_t at = body.work.front().begin; at < body.braces.end; ++at) {
        const std::vector<Span> subscripts = code.subscriptsAfter(at);
        const Declaration* array = subscripts.empty() ? nullptr : pointerParameterAt(code, at);
        if (array == nullptr || !code[subscripts.back().end + 1].is("="))
            continue;
        const std::size_t sign = subscripts.back().end + 1;
        if (code.mentions({body.braces.begin, at}, code[at].text) ||
            code.mentions({at + 1, body.braces.end}, code[at].text))
            return std::nullopt;
        return SoleStore{{at, sign}, {sign + 1, code.nextOutside(sign, {";"})}, array};
    }
    return std::nullopt;
}

/// How often a thread stores. Nothing if that would change with the problem's size.
std::optional<std::uint64_t> storesPerThread(const Code& code, const KernelBody& body,
                                             const LaunchReport& launch) {
    for (std::size_t loop = body.braces.begin; loop < body.braces.end; ++loop) {
        for (std::size_t at = loop; code[loop].is("for") && at < code.partner(loop + 1); ++at) {
            const Declaration* declaration = code.declarationOf(at);
            if (code[at].is("gridDim") || (declaration != nullptr && declaration->parameter))
                return std::nullopt;
        }
    }
    const std::uint64_t warps = launch.shape.grid.count() * launch.shape.warpsPerBlock();
    return dividedUp(launch.counters().of(Space::Global, Op::Store).demand.requests, warps);
}

class Staging {
public:
    Staging(const Code& code, const KernelBody& body, const SoleStore& store, Dim3 block,
            std::uint64_t turns)
        : code(code), body(body), store(store), block(block), turns(turns), writer(code, body) {}

    std::string write(bool turnsTheStore) {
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
    const std::optional<std::uint64_t> turns =
        store ? storesPerThread(code, *body, launch) : std::nullopt;
    const auto isOtherSide = [&](const Access& other) {
        return other.launch == worst.launch && other.site.op != worst.site.op &&
               other.site.space == Space::Global && other.tally.cost() < worst.tally.cost() / 2;
    };
    // Any other effect would happen twice.
    const auto writes = [&](const Access& each) {
        return each.launch == worst.launch && each.site.op != Op::Load;
    };
    if (!turns || std::ranges::count_if(subject.accesses(), writes) != 1 ||
        code.mentions(body->braces, "printf") ||
        std::ranges::none_of(subject.accesses(), isOtherSide))
        return;
    subject
        .propose(FixKind::StagedTranspose, worst.site.array,
                 fmt::format("Transpose each {} × {} tile in shared memory", block.x, block.y),
                 "One access walks along rows and the other down columns. With a padded tile "
                 "between them, one thread can store what another loaded, and both walk along "
                 "rows. The tile has the block's shape.",
                 Staging(code, *body, *store, block, *turns).write(worst.site.op == Op::Store))
        .speculative = true;
}

} // namespace warpscope::advice
