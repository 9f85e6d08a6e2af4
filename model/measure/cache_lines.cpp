#include "model/measure/cache_lines.h"

#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope {
namespace {

/// The operators that one launch gives to the instructions of the PTX.
class ChosenOperators {
public:
    ChosenOperators(const Run& run, const LaunchReport& launch) {
        for (const SiteReport& each : launch.sites) {
            const Site& site = each.site;
            if (site.array < 0 || isAtomic(site.op) || site.space == Space::Shared)
                continue;
            const CacheOp given = run.report.arrays.at(site.array).cacheOp;
            const CacheOp chosen = site.cacheOp == given ? given : CacheOp::Default;
            if (site.space == Space::Local) {
                local = given;
                continue;
            }
            choose(site, site.ptxLine, chosen);
            for (const int line : site.ptxCopies)
                choose(site, line, chosen);
        }
    }

    CacheOp of(const ptx::Statement& statement) const {
        using enum ptx::StateSpace;
        const std::string_view opcode = statement.opcode();
        const ptx::StateSpace space = statement.space();
        const bool plain = opcode == "ld" || opcode == "st";
        // The compiler pools a kernel's local arrays, and the assembler merges their accesses.
        if (plain && space == Local)
            return local == CacheOp::Nc ? CacheOp::Default : local;
        if (plain ? space != Global && space != Generic
                  : !source::isOneOf(opcode, {"cp", "ldu", "tex", "wmma"}))
            return CacheOp::Default;
        const Op op = opcode == "st" || statement.has("store") ? Op::Store : Op::Load;
        const auto found = byLine.find({statement.range.line, op});
        return found == byLine.end() ? CacheOp::Default : found->second;
    }

private:
    void choose(const Site& site, int line, CacheOp chosen) {
        if (byLine.try_emplace({line, site.op}, chosen).first->second != chosen)
            throw InputError("this access reaches arrays with different cache lines, and an "
                             "instruction on the GPU has only one operator",
                             site.range);
    }

    std::map<std::pair<int, Op>, CacheOp> byLine;
    CacheOp local = CacheOp::Default;
};

/// Loads and stores have different words for much the same wish.
std::string_view ptxWordFor(CacheOp chosen, bool stores) {
    switch (chosen) {
    case CacheOp::Ca:
    case CacheOp::Wb:
        return stores ? "wb" : "ca";
    case CacheOp::Wt:
        return stores ? "wt" : "ca";
    case CacheOp::Cv:
        return stores ? "wt" : "cv";
    case CacheOp::Lu:
        return stores ? "cs" : "lu";
    case CacheOp::NoAllocate:
        return "L1::no_allocate";
    default:
        return nameOf(chosen);
    }
}

std::string mnemonicWith(const ptx::Statement& access, CacheOp chosen) {
    const std::string_view opcode = access.opcode();
    const bool copies = opcode == "cp" && (chosen == CacheOp::Ca || chosen == CacheOp::Cg);
    const bool ordered = access.has("relaxed") || access.has("acquire") || access.has("release");
    if (ordered || (opcode != "ld" && opcode != "st" && !copies))
        throw InputError(fmt::format("the cache operator {} cannot be measured, since the "
                                     "instruction {} does not take it",
                                     nameOf(chosen), access.mnemonic));
    std::string mnemonic(opcode);
    // Only an access that names global memory may be read-only.
    if (chosen == CacheOp::Nc && access.space() == ptx::StateSpace::Generic)
        mnemonic += ".global";
    for (const std::string_view word : access.modifiers()) {
        if (!cacheOpNamed(word) && !word.starts_with("L1::"))
            mnemonic += fmt::format(".{}", word);
    }
    return fmt::format("{}.{}", mnemonic, ptxWordFor(chosen, opcode == "st"));
}

} // namespace

bool hasCacheLines(const Run& run) {
    return std::ranges::any_of(run.report.arrays, [](const ArrayInfo& array) {
        return array.cacheOp != CacheOp::Default;
    });
}

std::string ptxWithCacheOperators(const Run& run, const LaunchReport& launch,
                                  const ptx::Module& module) {
    const ChosenOperators operators(run, launch);
    std::map<SourceRange, const ptx::Statement*> changed;
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Statement& statement : function.statements) {
            if (operators.of(statement) != CacheOp::Default)
                changed[statement.range] = &statement;
        }
    }
    const std::string_view text = run.outline.ptx;
    std::string result;
    std::size_t copied = 0;
    std::size_t lineStart = 0;
    int line = 1;
    for (const auto& [range, access] : changed) {
        for (; line < range.line; ++line)
            lineStart = text.find('\n', lineStart) + 1;
        const std::size_t at = text.find(access->mnemonic, lineStart + range.column - 1);
        if (at >= text.find(';', lineStart + range.column - 1))
            throw InputError("to measure its cache line, write this instruction's name without "
                             "spaces",
                             range);
        result.append(text.substr(copied, at - copied));
        result += mnemonicWith(*access, operators.of(*access));
        copied = at + access->mnemonic.size();
    }
    return result.append(text.substr(copied));
}

} // namespace warpscope
