// The two runs may be of different texts, so their accesses are paired in passes from the strictest
// likeness to the loosest. What is left over was added or removed. The sides are labelled by
// listing every choice of each run, and keeping those that differ.

#include "model/whatif/compare.h"

#include "model/base/wording.h"
#include "model/tokens/lexer.h"
#include "model/tokens/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

namespace warpscope {
namespace {

using Differences = std::vector<std::pair<std::string, std::string>>;

std::vector<PlacedAccess> placedAccesses(const Report& report) {
    std::vector<PlacedAccess> all;
    for (std::uint32_t launch = 0; launch < report.launches.size(); ++launch) {
        const std::vector<SiteReport>& sites = report.launches[launch].sites;
        for (std::uint32_t index = 0; index < sites.size(); ++index) {
            if (sites[index].tally.demand.requests > 0)
                all.push_back({launch, index, sites[index].site, sites[index].tally});
        }
    }
    std::stable_sort(all.begin(), all.end(), [](const PlacedAccess& a, const PlacedAccess& b) {
        return std::tie(a.launch, a.site.range) < std::tie(b.launch, b.site.range);
    });
    return all;
}

enum class Likeness { Text, Array, Line, Space };

std::string pairingKey(const Report& report, const PlacedAccess& access, Likeness likeness) {
    const Site& site = access.site;
    const bool known = site.array >= 0 && site.array < static_cast<int>(report.arrays.size());
    const std::array<std::string, 4> keys{
        site.text, known ? report.arrays[site.array].name : site.text,
        fmt::format("{} {}", site.range.line, nameOf(site.space)), nameOf(site.space)};
    return fmt::format("{} {} {}", access.launch, nameOf(site.op),
                       keys[static_cast<int>(likeness)]);
}

std::vector<AccessChange> pairedAccesses(const Report& before, const Report& after) {
    std::vector<AccessChange> changes;
    for (PlacedAccess& access : placedAccesses(after))
        changes.push_back({std::nullopt, std::move(access)});
    std::vector<PlacedAccess> unpaired = placedAccesses(before);
    for (const Likeness likeness :
         {Likeness::Text, Likeness::Array, Likeness::Line, Likeness::Space}) {
        std::map<std::string, std::deque<AccessChange*>> waiting;
        for (AccessChange& change : changes) {
            if (!change.before)
                waiting[pairingKey(after, change.latest(), likeness)].push_back(&change);
        }
        std::erase_if(unpaired, [&](const PlacedAccess& access) {
            std::deque<AccessChange*>& partners = waiting[pairingKey(before, access, likeness)];
            if (partners.empty())
                return false;
            partners.front()->before = access;
            partners.pop_front();
            return true;
        });
    }
    for (PlacedAccess& access : unpaired)
        changes.push_back({std::move(access), std::nullopt});
    return changes;
}

/// A label for everything that a control can change. The keys pair the two runs' labels, and their
/// order is that of the list: the GPU first, and then the parameters.
std::map<std::string, std::string> choicesOf(const Run& run, bool withToggles) {
    const Machine& machine = run.machine;
    std::map<std::string, std::string> choices{
        {" gpu", fmt::format("{} ({})", machine.gpu->name, machine.gpu->arch)},
        {"scheduler", nameOf(machine.scheduler)},
        {"compiler", labelOf(run.outline.compiler)}};
    const Overrides& flags = run.scenario.overrides;
    choices["registers"] =
        machine.registers ? fmt::format("{} registers", *machine.registers) : "default registers";
    choices["shared"] = flags.sharedBytes
                            ? formatBytes(*flags.sharedBytes) + " of dynamic shared memory"
                            : "default shared memory";
    choices["standard"] = flags.standard ? fmt::format("C++{:02}", *flags.standard) : "default C++";
    if (withToggles) {
        choices["dlcm"] = fmt::format("dlcm {}", nameOf(machine.dlcm));
        choices["banks"] = fmt::format("{}-bit banks", machine.bankBytes * 8);
        choices["l1"] = machine.l1Kb ? fmt::format("L1 {} KB", *machine.l1Kb) : "default L1";
    }
    for (const auto& [name, value] : flags.defines)
        choices["=" + name] = fmt::format("{} = {}", name, value);
    for (const Parameter& parameter : run.outline.parameters)
        choices["=" + parameter.name] = fmt::format("{} = {}", parameter.name, parameter.value);
    for (const ArrayInfo& array : run.report.arrays)
        choices["cache " + array.name] = fmt::format("{} {}", array.name, nameOf(array.cacheOp));
    if (!run.report.launches.empty()) {
        const LaunchReport& launch = run.report.launches.front();
        choices["kernel"] = launch.kernel;
        choices["shape block"] = "block " + source::sidesOf(launch.shape.block, "×");
        choices["shape grid"] = "grid " + source::sidesOf(launch.shape.grid, "×");
        choices["shape of clusters"] =
            launch.shape.cluster.count() > 1
                ? "clusters of " + source::sidesOf(launch.shape.cluster, "×")
                : "no clusters";
    }
    return choices;
}

Differences differencesOf(const Run& before, const Run& after) {
    Differences differences;
    if (before.scenario.name != after.scenario.name)
        differences.emplace_back(before.scenario.name, after.scenario.name);
    else if (source::spell(source::tokenize(before.scenario.text)) !=
             source::spell(source::tokenize(after.scenario.text)))
        differences.emplace_back("", "edited code");

    // Switches are listed only if the user changed one, not because two GPUs have different
    // defaults.
    Settings asked = before.preamble.settings;
    asked.arch = after.preamble.settings.arch;
    const bool toggled = asked != after.preamble.settings;
    std::map<std::string, std::string> was = choicesOf(before, toggled);
    std::map<std::string, std::string> now = choicesOf(after, toggled);
    for (const auto& [name, value] : after.scenario.overrides.defines)
        was.try_emplace("=" + name, "without -D " + name);
    for (const auto& [name, value] : before.scenario.overrides.defines)
        now.try_emplace("=" + name, "without -D " + name);
    for (const auto& [name, label] : was) {
        const auto found = now.find(name);
        if (found != now.end() && found->second != label)
            differences.emplace_back(label, found->second);
    }
    return differences;
}

std::string sideLabel(const Differences& differences, std::string Differences::value_type::*side,
                      const char* otherwise) {
    std::vector<std::string> labels;
    for (const auto& difference : differences) {
        if (!(difference.*side).empty())
            labels.push_back(difference.*side);
    }
    return labels.empty() ? otherwise : fmt::format("{}", fmt::join(labels, ", "));
}

/// How many times larger the larger of the two is.
double leapOf(const MetricChange& change) {
    const double low = std::min(change.before.value_or(0), change.after.value_or(0));
    const double high = std::max(change.before.value_or(0), change.after.value_or(0));
    return low > 0 ? high / low : 1;
}

/// Which of its warp's turns at an access a request is, counted from 0.
std::uint64_t turnOf(const Recording& recording, RequestIndex request) {
    const RecordedRequest& wanted = recording.at(request);
    std::uint64_t turn = 0;
    for (RequestIndex index = recording.first(); index < request; ++index) {
        const RecordedRequest& record = recording.at(index);
        turn += record.site == wanted.site && record.launch == wanted.launch &&
                record.issuer == wanted.issuer;
    }
    return turn;
}

bool isMadeBy(const RecordedRequest& request, const PlacedAccess& access) {
    return request.launch == access.launch && request.site == access.index;
}

/// The size of a change, in transactions and in sectors below L1. Zero for an access that has no
/// partner.
std::uint64_t sizeOf(const AccessChange& change) {
    if (!change.before || !change.after)
        return 0;
    const auto distance = [](std::uint64_t a, std::uint64_t b) {
        return std::max(a, b) - std::min(a, b);
    };
    const Tally& was = change.before->tally;
    const Tally& now = change.after->tally;
    return distance(was.demand.transactions, now.demand.transactions) +
           distance(was.traffic.l2ReadSectors, now.traffic.l2ReadSectors);
}

} // namespace

const PlacedAccess& AccessChange::latest() const {
    return after ? *after : *before;
}

MetricChange AccessChange::transactions() const {
    static const Metric kTransactions{"transactions", "Transactions"};
    const auto count = [](const std::optional<PlacedAccess>& access) {
        return access ? std::optional(static_cast<double>(access->tally.demand.transactions))
                      : std::nullopt;
    };
    return {&kTransactions, count(before), count(after)};
}

std::string Comparison::beforeLabel() const {
    return sideLabel(differences, &Differences::value_type::first, "before");
}

std::string Comparison::afterLabel() const {
    return sideLabel(differences, &Differences::value_type::second, "after");
}

std::string Comparison::verdict() const {
    const MetricChange* largest = nullptr;
    for (const MetricChange& change : metrics) {
        const Metric& metric = *change.metric;
        const bool traffic =
            metric.countsTraffic() && !(unitsDiffer && metric.unit == Metric::Unit::Count);
        if (traffic && change.changed() &&
            (largest == nullptr || leapOf(change) > leapOf(*largest)))
            largest = &change;
    }
    const std::string scope = before.complete && after.complete
                                  ? ""
                                  : "Incomplete, so only what was counted is compared. ";
    if (largest == nullptr)
        return scope +
               (before.counters == after.counters ? "No counter changes." : "The same bytes move.");
    return scope + fmt::format("{}: {} → {} ({}).", largest->metric->label,
                               formatMetric(*largest->metric, largest->before.value_or(0)),
                               formatMetric(*largest->metric, largest->after.value_or(0)),
                               largest->difference());
}

Comparison compareRuns(const Run& before, const Run& after) {
    Comparison comparison{differencesOf(before, after), summaryOf(before), summaryOf(after)};
    comparison.metrics = changesBetween(comparison.before, comparison.after);
    comparison.accesses = pairedAccesses(before.report, after.report);
    comparison.unitsDiffer = before.machine.gpu->coalescing != after.machine.gpu->coalescing;
    return comparison;
}

std::optional<RequestIndex> matchingRequest(const Comparison& comparison, const Run& before,
                                            const Run& after, RequestIndex request) {
    if (!after.recording->contains(request))
        return std::nullopt;
    const RecordedRequest& wanted = after.recording->at(request);
    const auto pair = std::ranges::find_if(comparison.accesses, [&](const AccessChange& change) {
        return change.after && isMadeBy(wanted, *change.after);
    });
    if (pair == comparison.accesses.end() || !pair->before)
        return std::nullopt;

    const Recording& recording = *before.recording;
    std::optional<RequestIndex> best;
    std::uint64_t turnsLeft = turnOf(*after.recording, request);
    for (RequestIndex index = recording.first(); index < recording.end(); ++index) {
        const RecordedRequest& record = recording.at(index);
        if (!isMadeBy(record, *pair->before))
            continue;
        const bool sameWarp =
            record.issuer.block == wanted.issuer.block && record.issuer.warp == wanted.issuer.warp;
        if (sameWarp || !best)
            best = index;
        if (sameWarp && turnsLeft-- == 0)
            break;
    }
    return best;
}

std::optional<RequestIndex> tellingDifference(const Comparison& comparison, const Run& after,
                                              RequestIndex inView) {
    const Recording& recording = *after.recording;
    const AccessChange* largest = nullptr;
    for (const AccessChange& change : comparison.accesses) {
        if (sizeOf(change) == 0)
            continue;
        if (recording.contains(inView) && isMadeBy(recording.at(inView), *change.after))
            return inView;
        if (largest == nullptr || sizeOf(change) > sizeOf(*largest))
            largest = &change;
    }
    for (RequestIndex index = recording.first(); largest != nullptr && index < recording.end();
         ++index) {
        if (isMadeBy(recording.at(index), *largest->after))
            return index;
    }
    return std::nullopt;
}

} // namespace warpscope
