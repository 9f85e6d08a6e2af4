// Shared and constant requests: how many passes their lanes need.

#include "model/base/wording.h"
#include "model/explain/explanation_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace warpscope::explaining {
namespace {

constexpr int kBankWordBytes = 4;

struct BusiestBank {
    int bank = 0;
    std::size_t rows = 0;
    int lanes = 0;
};

/// Within one part of the warp, since lanes of different parts never conflict.
BusiestBank busiestBankOf(const Subject& subject) {
    std::map<std::pair<int, int>, std::set<std::uint64_t>> rows;
    std::map<std::pair<int, int>, int> lanes;
    for (const Pass& pass : subject.outcome().passes) {
        forEachLane(pass.lanes, [&](int lane) {
            const BankPlace place =
                bankPlaceOf(subject.run.machine, subject.request().addresses[lane]);
            rows[{pass.part, place.bank}].insert(place.row);
            ++lanes[{pass.part, place.bank}];
        });
    }
    BusiestBank busiest;
    for (const auto& [key, wanted] : rows) {
        if (std::pair(wanted.size(), lanes[key]) > std::pair(busiest.rows, busiest.lanes))
            busiest = {key.second, wanted.size(), lanes[key]};
    }
    return busiest;
}

std::string describeParts(const Subject& subject) {
    const int parts = subject.outcome().parts;
    const int bytes = subject.request().bytes;
    if (subject.request().op == Op::Matrix)
        return " ldmatrix reads one 8×8 matrix, eight rows of 16 bytes, at a time.";
    if (subject.gpu().banks == BankRule::Tesla) {
        return bytes > kBankWordBytes ? " The 16 banks serve 4 bytes of one half-warp at a time."
                                      : " The 16 banks serve one half-warp at a time.";
    }
    if (parts == 1)
        return "";
    return fmt::format(" Words of {} bytes go a {}-warp at a time.", bytes,
                       parts == 2 ? "half" : "quarter");
}

std::string describeBanks(const Subject& subject) {
    const Pattern& pattern = subject.pattern;
    const BusiestBank busiest = busiestBankOf(subject);
    const Op op = subject.request().op;
    if (subject.ideal()) {
        if (pattern.lanes == 1)
            return ": nothing can conflict with it.";
        if (pattern.kind == Pattern::Kind::Uniform)
            return op == Op::Store ? ": one of their values is written."
                                   : ": it is broadcast to them.";
        return pattern.distinctAddresses < pattern.lanes
                   ? ", and no bank is asked for two rows. Lanes on one word share it."
                   : ", and no bank is asked for two rows at once.";
    }
    if (isAtomic(op) && pattern.mostLanesOnOneAddress > 1) {
        return fmt::format(", so {} lanes fall on bank {}. Atomics take turns even on one word.",
                           busiest.lanes, busiest.bank);
    }
    if (busiest.rows > 1) {
        const bool vowel = busiest.rows == 8 || busiest.rows == 11 || busiest.rows == 18;
        return fmt::format(", so {} different rows are wanted from bank {}. A bank gives one row a "
                           "wavefront: {} {}-way conflict.",
                           busiest.rows, busiest.bank, vowel ? "an" : "a", busiest.rows);
    }
    if (subject.gpu().banks == BankRule::Tesla)
        return ". This GPU broadcasts only one word a wavefront, so lanes that share others take "
               "turns.";
    return ". No bank is asked for two rows, but the parts of the warp cannot share a wavefront.";
}

bool suggestBankMode(const Subject& subject, Explanation& explanation) {
    if (whyUnavailable(subject.gpu(), "bank-mode"))
        return false;
    Machine other = subject.run.machine;
    other.bankBytes = other.bankBytes == kBankWordBytes ? 2 * kBankWordBytes : kBankWordBytes;
    const Demand demand = demandOf(other, subject.request());
    if (demand.transactions >= subject.demand().transactions ||
        demand.transactions > demand.idealTransactions)
        return false;
    explanation.fix = fmt::format("Try {}-bit banks: {}.", 8 * other.bankBytes,
                                  subject.cost(demand.transactions));
    explanation.setting = {"bank-mode", std::to_string(other.bankBytes)};
    return true;
}

std::string bankFix(const Subject& subject) {
    const Pattern& pattern = subject.pattern;
    const Op op = subject.request().op;
    if (isAtomic(op) && pattern.mostLanesOnOneAddress > 1)
        return "Combine the lanes' values first, or give each warp's lanes separate counters.";
    if (busiestBankOf(subject).rows <= 1)
        return pattern.width < kBankWordBytes ? "Give each lane a whole 4-byte word." : "";
    if (const ArrayInfo* array = subject.arrayOfStructs()) {
        return fmt::format(
            "Each lane takes {} of the {} bytes of its {}. Keep each member in an array "
            "of its own.",
            pattern.width, array->elementBytes, array->elementType);
    }
    if (pattern.kind == Pattern::Kind::Strided) {
        const int padding = std::max(pattern.width, kBankWordBytes);
        const std::uint64_t stride = pattern.strideBytes() + padding;
        const Demand padded =
            demandOf(subject.run.machine, restrided(subject.request(), pattern.lowest, stride));
        if (padded.transactions < subject.demand().transactions) {
            return fmt::format("Pad by {} bytes, to a stride of {}: {}.", padding,
                               formatCount(stride), subject.cost(padded.transactions));
        }
        if (pattern.dense())
            return "Split the array into arrays of 4-byte words.";
    }
    return "Pad the rows, or swizzle the index, so that these lanes reach different banks.";
}

} // namespace

void explainShared(const Subject& subject, Explanation& explanation) {
    explanation.detail =
        describe(subject.pattern) + describeBanks(subject) + describeParts(subject);
    if (wavefrontsPerPass(subject.gpu(), subject.request().cacheOp) > 1)
        explanation.detail += " Each turn of a compare-and-swap takes two wavefronts.";
    if (!subject.ideal() && !suggestBankMode(subject, explanation))
        explanation.fix = bankFix(subject);
}

void explainConstant(const Subject& subject, Explanation& explanation) {
    const int addresses = subject.pattern.distinctAddresses;
    explanation.detail =
        addresses == 1
            ? describe(subject.pattern) + ", and the constant cache broadcasts one address a pass."
            : fmt::format("Lanes want {} different addresses, and the constant cache serves one "
                          "address a pass.",
                          addresses);
    if (subject.outcome().parts > 1)
        explanation.detail += " Each half-warp is served apart.";
    if (!subject.ideal())
        explanation.fix =
            "Where lanes need different entries, keep the table in shared or global memory.";
}

} // namespace warpscope::explaining
