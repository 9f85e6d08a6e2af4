#include "model/explain/explanation.h"

#include "model/base/wording.h"
#include "model/explain/certainty.h"
#include "model/explain/explanation_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpscope {
namespace explaining {

std::string Subject::cost(std::uint64_t count) const {
    return counted(count, costUnitOf(gpu(), request().space));
}

const Site& Subject::site() const {
    return run.report.launches[step.record.launch].sites[step.record.site].site;
}

const ArrayInfo* Subject::arrayOfStructs() const {
    const ArrayInfo* array = site().array >= 0 ? &run.report.arrays[site().array] : nullptr;
    return array != nullptr && pattern.gapped() &&
                   pattern.strideBytes() == static_cast<std::uint64_t>(array->elementBytes)
               ? array
               : nullptr;
}

Demand demandOf(const Machine& machine, const Request& request) {
    Footprint footprint;
    measureFootprint(machine, request, footprint);
    return footprint.demand;
}

Request restrided(Request request, std::uint64_t first, std::uint64_t stride) {
    const int firstLane = std::countr_zero(request.mask);
    forEachLane(request.mask,
                [&](int lane) { request.addresses[lane] = first + (lane - firstLane) * stride; });
    return request;
}

} // namespace explaining

namespace {

using Explainer = void (*)(const explaining::Subject&, Explanation&);

Explainer explainerOf(RequestForm form, Space space) {
    using namespace explaining;
    switch (form) {
    case RequestForm::Spill:
        return explainSpill;
    case RequestForm::Prefetch:
        return explainPrefetch;
    case RequestForm::CopyWrite:
        return explainCopyWrite;
    case RequestForm::Texels:
        return explainTexels;
    case RequestForm::Box:
        return explainBox;
    case RequestForm::Operand:
        return explainOperand;
    case RequestForm::Remote:
        return explainRemote;
    case RequestForm::Plain:
    case RequestForm::CopyRead:
        break;
    }
    constexpr std::array<Explainer, kMemoryCount> kByMemory{explainGlobal, explainLocal,
                                                            explainShared, explainConstant};
    return kByMemory[static_cast<int>(memoryOf(space))];
}

} // namespace

Verdict verdictOf(double cost) {
    return cost <= 1 ? Verdict::Ideal : cost < 2 ? Verdict::Wasteful : Verdict::Costly;
}

Explanation explain(const Run& run, const Step& step) {
    const explaining::Subject subject{run, step, explaining::patternOf(step.request)};
    const Demand& demand = subject.demand();

    Explanation explanation;
    explanation.verdict = verdictOf(step.outcome.tally.cost());
    explanation.headline =
        subject.cost(demand.transactions) +
        (subject.ideal() ? ", the fewest possible"
                         : fmt::format(", where {} would do", demand.idealTransactions));
    explanation.caveat = accessCaveat(run, step.record.launch, step.record.site);
    const RequestForm form = formOf(run, step);
    explainerOf(form, step.request.space)(subject, explanation);
    if (form == RequestForm::CopyRead)
        explanation.detail += " cp.async takes the bytes on to shared memory, past the registers.";
    if (!step.outcome.lines.empty() && step.request.op != Op::Prefetch)
        explanation.detail += " " + describeTraffic(subject);
    if (run.preamble.hidesAdvice) {
        explanation.fix.clear();
        explanation.setting.reset();
    }
    return explanation;
}

std::string describeBankConflicts(const Gpu& gpu, const LaunchReport& launch) {
    std::vector<std::string> kinds;
    for (const Op op : {Op::Load, Op::Store}) {
        const Demand demand = launch.counters().of(Space::Shared, op).demand;
        if (demand.transactions > demand.idealTransactions)
            kinds.push_back(fmt::format(
                "{} for its shared {}s ({} less the ideal {})",
                counted(demand.transactions - demand.idealTransactions, "bank conflict"),
                nameOf(op), counted(demand.transactions, "wavefront"),
                formatCount(demand.idealTransactions)));
    }
    return kinds.empty() ? ""
                         : fmt::format("Over the whole launch, {} {}.",
                                       gpu.profilers == Profilers::Nvprof ? "that makes"
                                                                          : "Nsight Compute counts",
                                       fmt::join(kinds, " and "));
}

std::string questionFor(const Run& run, const Step& step) {
    return fmt::format("How many {} does this request take?",
                       pluralOfNoun(costUnitOf(*run.machine.gpu, step.request.space)));
}

const char* costUnitOf(const Gpu& gpu, Space space) {
    if (usesBanks(space))
        return "wavefront";
    if (space == Space::Constant)
        return "pass";
    const bool bySector = gpu.coalescing == CoalescingRule::Sectors || memoryOf(space) != space;
    return bySector ? "sector" : "transaction";
}

const char* nameOf(MissCause cause) {
    constexpr std::array names{"hit",    "first touch",       "capacity",          "set conflict",
                               "bypass", "emptied at launch", "dropped by a store"};
    return names[static_cast<std::size_t>(cause)];
}

} // namespace warpscope
