#include "model/report/report_text.h"

#include "model/base/characters.h"
#include "model/base/wording.h"
#include "model/explain/bottleneck.h"
#include "model/explain/certainty.h"
#include "model/explain/explanation.h"
#include "model/explain/place_text.h"
#include "model/explain/profile_comparison.h"
#include "model/explain/time_estimate.h"
#include "model/simulation/counts/sampling_text.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpscope {
namespace {

using Align = TextTable::Align;

constexpr std::size_t kListedLaunches = 8;
constexpr std::size_t kListedSites = 24;
constexpr std::size_t kListedSiteBytes = 36;
constexpr std::size_t kListedKernelBytes = 72;

std::uint64_t excessTransactions(const Tally& tally) {
    const Demand& demand = tally.demand;
    return demand.transactions - std::min(demand.transactions, demand.idealTransactions);
}

/// The indices of the tallies that have requests, by transactions beyond the ideal, the most first.
std::vector<std::size_t> worstFirst(const std::vector<Tally>& tallies) {
    std::vector<std::size_t> order(tallies.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t index) { return tallies[index].demand.requests == 0; });
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return excessTransactions(tallies[a]) > excessTransactions(tallies[b]);
    });
    return order;
}

std::string shareText(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? "" : formatPercent(static_cast<double>(part) / static_cast<double>(whole));
}

std::string perRequestText(std::uint64_t count, const Tally& tally) {
    return fmt::format("{:.3g}",
                       static_cast<double>(count) / static_cast<double>(tally.demand.requests));
}

TextTable::Cell costCell(const Tally& tally) {
    const Verdict verdict = verdictOf(tally.cost());
    return {formatFactor(tally.cost()), verdict == Verdict::Ideal      ? Emphasis::Good
                                        : verdict == Verdict::Wasteful ? Emphasis::Caution
                                                                       : Emphasis::Bad};
}

/// A block for each doubling of the cost.
TextTable::Cell costBar(const Tally& tally) {
    std::string bar;
    for (long blocks = std::lround(std::ceil(std::log2(std::max(tally.cost() / 1.05, 1.0))));
         blocks > 0; --blocks)
        bar += "■";
    return {bar, costCell(tally).emphasis};
}

std::string l1HitsText(Space space, Op op, const Tally& tally) {
    const bool readsThroughL1 = op == Op::Load && (meetsL1(space) || space == Space::Constant);
    return readsThroughL1 ? shareText(tally.traffic.l1HitSectors, tally.demand.sectors) : "";
}

std::string dim3Text(const Dim3& dim) {
    const std::string sides = source::sidesOf(dim, ", ");
    return dim.y * dim.z > 1 ? "(" + sides + ")" : sides;
}

class ReportPrinter {
public:
    ReportPrinter(const Run& run, const TextStyle& style) : run_(run), style_(style) {}

    std::string print() {
        text_ = style_.emphasised(printable(describeMachine(run_)), Emphasis::Strong) + "\n";
        const std::vector<std::size_t> listed = listedLaunches();
        for (const std::size_t launch : listed) {
            printLaunchHeading(launch);
            printSites(launch);
        }
        if (const std::size_t others = run_.report.launches.size() - listed.size(); others > 0)
            text_ += fmt::format("\nThese are the most wasteful of {} launches. --json and --csv "
                                 "list them all.\n",
                                 formatCount(others + listed.size()));
        if (run_.report.counters().total().demand.requests > 0) {
            printTotals();
            printTraffic();
        }
        for (const std::string& caveat : {incompleteCaveat(run_), assumptionsCaveat(run_)}) {
            if (!caveat.empty())
                text_ +=
                    "\n" + style_.emphasised(style_.wrapped(printable(caveat)), Emphasis::Caution);
        }
        return text_;
    }

private:
    std::vector<std::size_t> listedLaunches() const {
        std::vector<Tally> tallies;
        tallies.reserve(run_.report.launches.size());
        for (const LaunchReport& launch : run_.report.launches)
            tallies.push_back(launch.counters().total());
        std::vector<std::size_t> listed(tallies.size());
        std::iota(listed.begin(), listed.end(), 0);
        if (listed.size() > kListedLaunches) {
            listed = worstFirst(tallies);
            listed.resize(std::min(listed.size(), kListedLaunches));
            std::sort(listed.begin(), listed.end());
        }
        return listed;
    }

    std::string timeText(const LaunchReport& launch) const {
        if (!run_.complete())
            return "incomplete, so its time is not estimated";
        const TimeEstimate estimate = estimateTime(run_.machine, launch);
        return fmt::format("estimated at {}, {}", formatSeconds(estimate.seconds),
                           estimate.mostlyLaunch() ? "mostly the launch itself"
                                                   : fmt::format("bound by {}", estimate.limit()));
    }

    void printLaunchHeading(std::size_t index) {
        const LaunchReport& launch = run_.report.launches[index];
        const std::string call =
            fmt::format("{}<<<{}, {}>>>", printable(clipped(launch.kernel, kListedKernelBytes)),
                        dim3Text(launch.shape.grid), dim3Text(launch.shape.block));
        text_ += run_.report.launches.size() > 1 ? fmt::format("\nLaunch {}: ", index) : "\n";
        text_ += style_.emphasised(call, Emphasis::Strong) + "  " +
                 style_.emphasised(timeText(launch), Emphasis::Faint) + "\n";
        if (launch.sampling)
            text_ +=
                style_.wrapped(samplingText(*launch.sampling) + " --exact runs everything.", 2);
        if (run_.complete() && !estimateTime(run_.machine, launch).mostlyLaunch()) {
            text_ += style_.wrapped(sentenceOf(bottleneckOf(run_.machine, launch)) + " " +
                                        clockedPartText(launch.time),
                                    2);
        }
        text_ += "\n";
    }

    std::vector<TextTable::Cell> siteRow(std::size_t launch, std::size_t index) const {
        const auto& [site, tally] = run_.report.launches[launch].sites[index];
        const Demand& demand = tally.demand;
        const std::string noun = costUnitOf(*run_.machine.gpu, site.space);
        const std::string unit = demand.transactions == demand.requests ? noun : pluralOfNoun(noun);
        const bool named = run_.fromTrace && site.array >= 0;
        const bool moves = movesSectors(site.space) && site.op != Op::Prefetch;
        const SourcePlace place = site.place();
        return {place.range.line > 0 ? fmt::format("{}:{}", lineText(place), place.range.column)
                                     : "",
                mainCallText(site),
                clipped(site.text, kListedSiteBytes),
                named ? run_.report.arrays[site.array].name : "",
                fmt::format("{} {} {} B", nameOf(site.space), nameOf(site.op), site.bytes),
                formatCount(demand.requests),
                fmt::format("{:>4} {}", perRequestText(demand.transactions, tally), unit),
                perRequestText(demand.idealTransactions, tally),
                costCell(tally),
                costBar(tally),
                moves ? shareText(demand.distinctBytes, demand.movedBytes) : "",
                l1HitsText(site.space, site.op, tally),
                {describe(assumptionsBehind(run_, launch, index)), Emphasis::Caution}};
    }

    void printSites(std::size_t launch) {
        const std::vector<SiteReport>& sites = run_.report.launches[launch].sites;
        std::vector<Tally> tallies;
        tallies.reserve(sites.size());
        for (const SiteReport& site : sites)
            tallies.push_back(site.tally);
        const std::vector<std::size_t> order = worstFirst(tallies);
        if (order.empty()) {
            text_ += run_.complete() ? "  It makes no memory requests.\n"
                                     : "  None of its memory requests could be counted.\n";
            return;
        }
        TextTable table({{"Line"},
                         {"From"},
                         {"Access"},
                         {"Array"},
                         {"Kind"},
                         {"Requests", Align::Right},
                         {"Per request"},
                         {"Ideal", Align::Right},
                         {"Cost", Align::Right},
                         {""},
                         {"Used", Align::Right},
                         {"L1 hits", Align::Right},
                         {"Assumes"}});
        for (std::size_t rank = 0; rank < std::min(order.size(), kListedSites); ++rank)
            table.addRow(siteRow(launch, order[rank]));
        text_ += table.text(style_);
        if (order.size() > kListedSites)
            text_ += fmt::format("  … and {}, which --json and --csv list\n",
                                 counted(order.size() - kListedSites, "more access"));
        // If all are ideal, the one with the most transactions is the likeliest to need explaining.
        const auto interest = [&](std::size_t site) {
            const Demand& demand = tallies[site].demand;
            return std::pair(excessTransactions(tallies[site]),
                             demand.transactions / demand.requests);
        };
        const std::size_t explained = *std::ranges::max_element(order, {}, interest);
        printExplanation(launch, explained);
        if (const std::string calls = callsText(sites[explained].site); !calls.empty())
            text_ += style_.wrapped(printable(calls), 2);
        if (const std::string conflicts =
                describeBankConflicts(*run_.machine.gpu, run_.report.launches[launch]);
            !conflicts.empty())
            text_ += style_.wrapped(conflicts, 2);
    }

    /// The site's costliest request, as far as the recording reaches.
    std::optional<RequestIndex> costliestRequest(std::size_t launch, std::size_t site) const {
        std::optional<RequestIndex> costliest;
        if (!run_.recording)
            return costliest;
        const Recording& recording = *run_.recording;
        std::pair<double, int> highest;
        for (RequestIndex index = recording.first(); index < recording.end(); ++index) {
            const RecordedRequest& request = recording.at(index);
            // Among equal costs, a warp at the edge of the data is the poorer example.
            const std::pair<double, int> weight(request.cost(), request.transactions);
            if (request.launch == launch && request.site == site && weight > highest) {
                highest = weight;
                costliest = index;
            }
        }
        return costliest;
    }

    void printExplanation(std::size_t launch, std::size_t site) {
        const std::optional<RequestIndex> request = costliestRequest(launch, site);
        if (!request)
            return;
        Playhead playhead(run_.recording);
        const Explanation explanation = explain(run_, playhead.seek(*request));
        const std::string& access = run_.report.launches[launch].sites[site].site.text;
        const std::string headline =
            printable(clipped(access, kListedSiteBytes) + ": " + explanation.headline);
        text_ += "\n  " + style_.emphasised(headline, Emphasis::Strong) + "\n";
        text_ += style_.wrapped(explanation.detail, 2);
        if (!explanation.fix.empty())
            text_ += style_.wrapped(explanation.fix, 2);
        if (!explanation.caveat.empty())
            text_ += style_.wrapped(printable(explanation.caveat), 2);
    }

    std::string qualified(const std::string& heading) const {
        return heading + (run_.report.sampled() ? ", sampled" : "") +
               (run_.complete() ? "" : ", incomplete");
    }

    std::string totalText(const std::string& figure) const {
        return run_.complete() ? figure : "≥ " + figure;
    }

    void printTotals() {
        const Counters counters = run_.report.counters();
        TextTable table({{qualified("Total")},
                         {"Requests", Align::Right},
                         {"Transactions", Align::Right},
                         {"Ideal", Align::Right},
                         {"Cost", Align::Right},
                         {"Sectors", Align::Right},
                         {"L1 hits", Align::Right}});
        for (int kind = 0; kind < kSpaceCount * kOpCount; ++kind) {
            const auto space = static_cast<Space>(kind / kOpCount);
            const auto op = static_cast<Op>(kind % kOpCount);
            const Tally& tally = counters.of(space, op);
            const Demand& demand = tally.demand;
            if (demand.requests > 0)
                table.addRow({fmt::format("{} {}", nameOf(space), nameOf(op)),
                              totalText(formatCount(demand.requests)),
                              totalText(formatCount(demand.transactions)),
                              totalText(formatCount(demand.idealTransactions)),
                              run_.complete() ? costCell(tally) : "",
                              demand.sectors > 0 ? totalText(formatCount(demand.sectors)) : "",
                              l1HitsText(space, op, tally)});
        }
        text_ += "\n" + table.text(style_, 0);
    }

    void printTraffic() {
        const Traffic traffic = run_.report.counters().total().traffic;
        TextTable table({{qualified("Traffic")},
                         {"Sectors", Align::Right},
                         {"Bytes", Align::Right},
                         {"Hits", Align::Right}});
        const auto addLevel = [&](const char* level, const char* counter, std::uint64_t sectors,
                                  std::optional<std::uint64_t> hits) {
            if (const auto range = roughRangeOf(run_.report, counter))
                table.addRow({level, formatCount(range->least) + " to " + formatCount(range->most),
                              formatBytes(range->least * kSectorBytes) + " to " +
                                  formatBytes(range->most * kSectorBytes),
                              ""});
            else if (sectors > 0)
                table.addRow({level, totalText(formatCount(sectors)),
                              totalText(formatBytes(sectors * kSectorBytes)),
                              hits ? shareText(*hits, sectors) : ""});
        };
        addLevel("L2 reads", "l2.read.sectors", traffic.l2ReadSectors, traffic.l2ReadHitSectors);
        addLevel("L2 writes", "l2.write.sectors", traffic.l2WriteSectors,
                 traffic.l2WriteHitSectors);
        addLevel("L2 atomics", "l2.atomic.sectors", traffic.l2AtomicSectors, std::nullopt);
        addLevel("DRAM reads", "dram.read.sectors", traffic.dramReadSectors, std::nullopt);
        addLevel("DRAM writes", "dram.write.sectors", traffic.dramWriteSectors, std::nullopt);
        if (const std::string rows = table.text(style_, 0); !rows.empty())
            text_ += "\n" + rows;
    }

    const Run& run_;
    const TextStyle& style_;
    std::string text_;
};

} // namespace

std::string describeMachine(const Run& run) {
    const Machine& machine = run.machine;
    const Gpu& gpu = *machine.gpu;
    std::string text = fmt::format("{} ({})", gpu.name, gpu.arch);
    if (gpu.l2Bytes > 0)
        text += fmt::format(" · dlcm {}", nameOf(machine.dlcm));
    if (!whyUnavailable(gpu, "bank-mode"))
        text += fmt::format(" · {}-byte banks", machine.bankBytes);
    if (!run.report.launches.empty() && run.report.launches.front().occupancy.l1Bytes > 0)
        text += " · L1 " + formatBytes(run.report.launches.front().occupancy.l1Bytes);
    if (machine.scheduler != SchedulerPolicy::Clock)
        text += fmt::format(" · {} scheduler", nameOf(machine.scheduler));
    return text + " · " + originLabel(run);
}

std::string reportText(const Run& run, const TextStyle& style) {
    return run.machine.gpu ? ReportPrinter(run, style).print() : "";
}

std::string profileComparisonText(const ProfileComparison& profile, const TextStyle& style) {
    std::string text;
    for (const ProfiledLaunch& launch : profile.launches) {
        TextTable table({{"Metric"},
                         {"Measured", Align::Right},
                         {"Simulated", Align::Right},
                         {"Difference", Align::Right}});
        for (const ProfiledMetric& metric : launch.metrics) {
            if (metric.measured == 0 && metric.simulated == 0)
                continue;
            const std::string note = metric.unit == "second" ? " (ours is an estimate)" : "";
            const std::optional<double> difference = metric.relativeDifference();
            const bool close = difference && std::abs(*difference) <= 0.05;
            const std::string differenceText = !difference ? "differs"
                                               : metric.measured == metric.simulated
                                                   ? "same"
                                                   : fmt::format("{:+.1f}%", 100 * *difference);
            table.addRow({metric.name + note,
                          formatMetric(metric.measured, metric.unit),
                          formatMetric(metric.simulated, metric.unit),
                          {differenceText, close ? Emphasis::Good : Emphasis::Caution}});
        }
        const std::string heading =
            fmt::format("Launch {} beside {}: {}", launch.launch, profile.profiler,
                        printable(clipped(launch.kernel, kListedKernelBytes)));
        text += "\n" + style.emphasised(heading, Emphasis::Strong) + "\n\n" + table.text(style);
    }
    return text;
}

} // namespace warpscope
