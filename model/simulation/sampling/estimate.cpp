#include "model/simulation/sampling/estimate.h"

#include "model/simulation/counts/counter_names.h"
#include "model/simulation/survey/launch_survey.h"

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

/// A site that fewer parts have seen could fare quite differently elsewhere.
constexpr int kFewestPartsForASite = 3;

double realOf(std::uint64_t count) {
    return static_cast<double>(count);
}

template <typename Figures>
void addScaled(Figures& total, const Figures& more, double factor) {
    for (const auto field : Figures::kFields) {
        const std::uint64_t change = countNear(realOf(more.*field) * std::abs(factor));
        total.*field += factor >= 0 ? change : 0 - std::min(change, total.*field);
    }
}

Tally missingEverywhere(const Site& site) {
    Tally tally{{.sectors = 1}};
    if (!reachesL2(site.space))
        return tally;
    (site.op == Op::Store ? tally.traffic.l2WriteSectors
     : isAtomic(site.op)  ? tally.traffic.l2AtomicSectors
                          : tally.traffic.l2ReadSectors) = 1;
    (site.op == Op::Store ? tally.traffic.dramWriteSectors : tally.traffic.dramReadSectors) = 1;
    return tally;
}

/// The sectors among which a field counts the hits, or else the field itself.
std::uint64_t wholeOf(const Tally& tally, std::uint64_t Traffic::*field) {
    return field == &Traffic::l1HitSectors        ? tally.demand.sectors
           : field == &Traffic::l2ReadHitSectors  ? tally.traffic.l2ReadSectors
           : field == &Traffic::l2WriteHitSectors ? tally.traffic.l2WriteSectors
                                                  : tally.traffic.*field;
}

} // namespace

Tallies plusScaled(Tallies total, const Tallies& more, double factor) {
    total.resize(std::max(total.size(), more.size()));
    for (std::size_t site = 0; site < more.size(); ++site) {
        addScaled(total[site].demand, more[site].demand, factor);
        addScaled(total[site].traffic, more[site].traffic, factor);
    }
    return total;
}

Tally sumOf(const Tallies& tallies) {
    Tally sum;
    for (const Tally& tally : tallies)
        sum += tally;
    return sum;
}

double requestsOf(const Tallies& tallies) {
    return realOf(sumOf(tallies).demand.requests);
}

double sectorsBroughtIn(const Traffic& traffic) {
    return realOf(traffic.dramReadSectors + traffic.l2WriteSectors - traffic.l2WriteHitSectors);
}

double standardErrorsFor(std::size_t parts) {
    constexpr std::array kForFewParts{12.71, 12.71, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36};
    return parts < kForFewParts.size() ? kForFewParts[parts] : 1.96 + 2.8 / realOf(parts - 1);
}

Estimate::Estimate(const LaunchReport& report, Tallies known, Tallies whole)
    : tallies(std::move(whole)), requestsRun(requestsOf(known)), report_(&report),
      known_(std::move(known)) {
    tallies.resize(report.sites.size());
    known_.resize(report.sites.size());
    for (std::size_t site = 0; site < tallies.size(); ++site) {
        if (tallies[site].demand.requests <= known_[site].demand.requests)
            tallies[site] = known_[site];
        tallies[site].traffic = known_[site].traffic;
    }
}

Tallies Estimate::following(const Tallies& pattern, TrafficFields fields) const {
    Tallies result = tallies;
    for (std::size_t site = 0; site < result.size(); ++site) {
        const Tally& before = known_[site];
        const Tally like = site < pattern.size() && pattern[site].demand.sectors > 0 ? pattern[site]
                           : before.demand.sectors > 0
                               ? before
                               : missingEverywhere(report_->sites[site].site);
        const double rest =
            std::max(0.0, realOf(result[site].demand.sectors) - realOf(before.demand.sectors));
        for (const auto field : fields)
            result[site].traffic.*field =
                before.traffic.*field +
                countNear(realOf(like.traffic.*field) * rest / realOf(like.demand.sectors));
    }
    return result;
}

void Estimate::follow(const std::vector<Tallies>& parts, TrafficFields fields) {
    double largest = 0;
    for (const Tallies& part : parts)
        largest = std::max(largest, requestsOf(part));
    std::vector<Tallies> evened;
    Tallies sum;
    for (const Tallies& part : parts) {
        evened.push_back(
            plusScaled(Tallies(tallies.size()), part, largest / std::max(requestsOf(part), 1.0)));
        sum = plusScaled(std::move(sum), evened.back(), 1);
    }
    tallies = following(sum, fields);

    std::vector<Tallies> withoutEach;
    withoutEach.reserve(evened.size());
    for (const Tallies& part : evened)
        withoutEach.push_back(following(plusScaled(sum, part, -1), fields));
    doubtSpread(withoutEach);

    Tallies rival = tallies;
    for (std::size_t site = 0; site < rival.size(); ++site) {
        const auto seen = [site](const Tallies& part) { return part[site].demand.sectors > 0; };
        if (std::ranges::count_if(evened, seen) >= kFewestPartsForASite)
            continue;
        for (const auto field : fields)
            rival[site].traffic.*field +=
                tallies[site].demand.sectors -
                std::min(tallies[site].demand.sectors, known_[site].demand.sectors);
    }
    doubt(rival);
}

std::map<std::string, std::uint64_t> Estimate::countersOf(const Tallies& sites) const {
    Counters counters;
    for (std::size_t number = 0; number < sites.size(); ++number)
        counters.add(report_->sites[number].site, sites[number]);
    return namedCounters(counters);
}

void Estimate::doubt(const Tallies& rival, double factor) {
    std::map<std::string, double> distances;
    for (const auto& [name, count] : countersOf(tallies))
        distances[name] += realOf(count);
    for (const auto& [name, count] : countersOf(rival))
        distances[name] -= realOf(count);
    for (const auto& [name, distance] : distances)
        errors_[name] += factor * std::abs(distance);
}

void Estimate::doubtSpread(const std::vector<Tallies>& withoutEachPart) {
    std::map<std::string, std::vector<double>> values;
    for (const Tallies& each : withoutEachPart)
        for (const auto& [name, count] : countersOf(each))
            values[name].push_back(realOf(count));
    const double parts = realOf(withoutEachPart.size());
    for (auto& [name, counts] : values) {
        counts.resize(withoutEachPart.size());
        // From the first, so that equal counts have no spread at all.
        double mean = counts.front();
        for (const double count : counts)
            mean += (count - counts.front()) / parts;
        double squares = 0;
        for (const double count : counts)
            squares += (count - mean) * (count - mean);
        errors_[name] +=
            standardErrorsFor(counts.size()) * std::sqrt(squares * (parts - 1) / parts);
    }
}

void Estimate::doubtShare(TrafficFields fields, double share) {
    Tallies rival = tallies;
    const Tallies rest = plusScaled(tallies, known_, -1);
    for (std::size_t site = 0; site < rival.size(); ++site)
        for (const auto field : fields)
            rival[site].traffic.*field += countNear(share * realOf(wholeOf(rest[site], field)));
    doubt(rival);
}

void Estimate::doubtL2(double sectors) {
    const Traffic traffic = sumOf(tallies).traffic;
    const double read = realOf(traffic.l2ReadSectors + traffic.l2AtomicSectors);
    errors_["l2.read.hit_sectors"] += std::min(sectors, read);
    errors_["l2.write.hit_sectors"] += std::min(sectors, realOf(traffic.l2WriteSectors));
    errors_["dram.read.sectors"] += std::min(sectors, read);
    errors_["dram.write.sectors"] += std::min(sectors, realOf(traffic.dramWriteSectors));
}

void Estimate::doubtAsMuchAs(const Estimate& other, double mostShare) {
    std::map<std::string, std::uint64_t> counters = countersOf(tallies);
    for (const auto& [name, error] : other.errors_)
        errors_[name] =
            std::max(errors_[name], std::min(error, mostShare * realOf(counters[name])));
}

void Estimate::doubtHitsAsSectors() {
    errors_["l2.read.hit_sectors"] += errors_["l2.read.sectors"];
    errors_["l2.write.hit_sectors"] += errors_["l2.write.sectors"];
}

double Estimate::worstTrafficError() const {
    std::map<std::string, std::uint64_t> counters = countersOf(tallies);
    double worst = 0;
    for (const char* name : {"l2.read.sectors", "l2.write.sectors", "l2.atomic.sectors",
                             "dram.read.sectors", "dram.write.sectors"})
        if (const auto error = errors_.find(name); error != errors_.end())
            worst = std::max(worst, error->second / std::max(realOf(counters[name]), 1.0));
    return worst;
}

void Estimate::reconcile() {
    for (Tally& tally : tallies)
        for (const auto field : Traffic::kFields)
            tally.traffic.*field = std::min(tally.traffic.*field, wholeOf(tally, field));
}

Sampling Estimate::sampling() const {
    // Some requests run twice, and 1 would say that none was left out.
    Sampling sampling{std::min(0.99, requestsRun / std::max(requestsOf(tallies), 1.0))};
    double transactions = 0;
    for (const auto& [name, count] : countersOf(tallies)) {
        const auto known = errors_.find(name);
        const double error = known == errors_.end() ? 0 : known->second;
        sampling.errors[name] = error / realOf(count);
        if (name.ends_with(".transactions") || name.ends_with(".wavefronts")) {
            sampling.relativeError += error;
            transactions += realOf(count);
        }
    }
    sampling.relativeError /= std::max(transactions, 1.0);
    return sampling;
}

} // namespace warpscope
