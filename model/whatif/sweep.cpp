#include "model/whatif/sweep.h"

#include "model/base/ascii.h"
#include "model/base/wording.h"
#include "model/scenario/directive_edits.h"
#include "model/scenario/sandbox.h"
#include "model/whatif/assumption_trials.h"
#include "model/whatif/parallel.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace warpscope {
namespace {

constexpr std::string_view kCacheAxis = "cache:";

/// "256" or "32x8"
Dim3 sweptShape(const std::string& text) {
    Dim3 size;
    const char* at = text.data();
    const char* const end = at + text.size();
    for (std::uint64_t* side : {&size.x, &size.y, &size.z}) {
        const auto [next, error] = std::from_chars(at, end, *side);
        if (error != std::errc() || *side == 0 || (next != end && *next != 'x'))
            break;
        if (next == end)
            return size;
        at = next + 1;
    }
    throw InputError(
        fmt::format("cannot read the shape '{}': write 256 or 32x8", clipped(text, 40)));
}

void applyAxisValue(Scenario& scenario, const std::string& name, const std::string& value) {
    Overrides& overrides = scenario.overrides;
    if (name == "kernel") {
        overrides.kernel = value;
    } else if (name == "grid" || name == "block") {
        (name == "grid" ? overrides.grid : overrides.block) = sweptShape(value);
    } else if (name.starts_with(kCacheAxis)) {
        const std::optional<CacheOp> cacheOp = cacheOpNamed(value);
        if (!cacheOp) {
            throw InputError(fmt::format("there is no cache operator '{}': choose ca, cg, cs, lu, "
                                         "cv, nc or default",
                                         clipped(value, 40)));
        }
        scenario.text = withCacheOp(scenario.text, name.substr(kCacheAxis.size()), *cacheOp);
    } else if (!setSetting(overrides.settings, name, value)) {
        overrides.defines[name] = value;
    }
}

/// A misspelt name would give a flat line, and no hint of why.
void checkAxis(const Scenario& scenario, const SweepAxis& axis) {
    Scenario trial{.files = scenario.files};
    for (const std::string& value : axis.values) {
        applyAxisValue(trial, axis.name, value);
        if (axis.name == "arch")
            findGpu(value, trial);
    }
    // The user's own headers are not searched, and any of them may have the name.
    const bool hasOwnHeaders = !scenario.overrides.includeFolders.empty() ||
                               !scenario.overrides.forcedIncludes.empty() ||
                               directiveValue(scenario.text, "include") ||
                               scenario.text.find("#include \"") != std::string::npos;
    if (trial.overrides.defines.empty() || hasOwnHeaders)
        return;
    const std::string& text = scenario.text;
    const auto partOfName = [&](std::size_t at) {
        return at < text.size() && isNameByte(text[at]);
    };
    for (std::size_t at = text.find(axis.name); at != std::string::npos;
         at = text.find(axis.name, at + 1)) {
        if (!partOfName(at - 1) && !partOfName(at + axis.name.size()))
            return;
    }
    throw InputError(fmt::format("'{}' is neither a name in {} nor a setting (arch, dlcm, "
                                 "bank-mode, l1, scheduler, compiler, registers, kernel, grid, "
                                 "block)",
                                 clipped(axis.name, 40), scenario.name));
}

bool variesAcross(const std::vector<SweepPoint>& points, const Metric& metric) {
    std::set<double> seen;
    for (const SweepPoint& point : points) {
        if (const auto value = point.summary ? metric.of(*point.summary) : std::nullopt)
            seen.insert(*value);
    }
    return seen.size() > 1;
}

} // namespace

std::string SweepPoint::failure() const {
    const std::optional<Diagnostic> error = firstErrorIn(diagnostics);
    return error ? error->message : "";
}

std::vector<const RunSummary*> Sweep::summaries() const {
    std::vector<const RunSummary*> ran;
    for (const SweepPoint& point : points) {
        if (point.summary)
            ran.push_back(&*point.summary);
    }
    return ran;
}

bool Sweep::sampled() const {
    return std::ranges::any_of(summaries(), &RunSummary::sampled);
}

bool Sweep::variesGpu() const {
    return std::any_of(axes.begin(), axes.end(),
                       [](const SweepAxis& axis) { return axis.name == "arch"; });
}

bool Sweep::has(const Metric& metric) const {
    return std::any_of(points.begin(), points.end(), [&](const SweepPoint& point) {
        return point.summary && metric.of(*point.summary);
    });
}

double Sweep::largest(const Metric& metric) const {
    double most = 0;
    for (const SweepPoint& point : points)
        most = std::max(most, point.summary ? metric.of(*point.summary).value_or(0) : 0);
    return most;
}

const Metric& Sweep::suggestedMetric() const {
    const Metric* fallback = &metrics().front();
    for (const char* name : {"efficiency", "transactions_per_request", "l1.hit_rate",
                             "l2.read.bytes", "dram.read.bytes", "requests", "occupancy"}) {
        for (const Metric& metric : metrics()) {
            if (metric.name == name && variesAcross(points, metric))
                return metric;
        }
    }
    return *fallback;
}

Diagnostics diagnosticsOf(const Sweep& sweep) {
    const bool anyRan =
        std::any_of(sweep.points.begin(), sweep.points.end(),
                    [](const SweepPoint& point) { return point.summary.has_value(); });
    Diagnostics all;
    std::set<std::tuple<SourceRange, Severity, std::string_view>> places;
    for (const SweepPoint& point : sweep.points) {
        for (Diagnostic diagnostic : point.diagnostics) {
            // One message for each place and code is enough: the others differ only in their
            // numbers.
            if (diagnostic.range.line > 0 &&
                !places.emplace(diagnostic.range, diagnostic.severity, diagnostic.code).second)
                continue;
            if (diagnostic.severity == Severity::Error && anyRan) {
                diagnostic.severity = Severity::Warning;
                diagnostic.message =
                    fmt::format("no result for {}: {}", sweep.labelOf(point), diagnostic.message);
            }
            addDiagnostic(all, std::move(diagnostic));
        }
    }
    return all;
}

std::string Sweep::labelOf(const SweepPoint& point) const {
    std::string label;
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
        label += (axis > 0 ? ", " : "") + warpscope::labelOf(axes[axis], point.values[axis]);
    return label;
}

Sweep planSweep(const Scenario& scenario, std::vector<SweepAxis> axes) {
    Sweep sweep{std::move(axes), {SweepPoint{}}};
    std::set<std::string> names;
    for (const SweepAxis& axis : sweep.axes) {
        if (!names.insert(axis.name).second)
            throw InputError(fmt::format("'{}' is swept twice", clipped(axis.name, 40)));
        if (sweep.points.size() * axis.values.size() > kMaxSweepPoints) {
            throw InputError(fmt::format("a sweep has at most {} points: take larger steps, as in "
                                         "0..4096:64",
                                         formatCount(kMaxSweepPoints)),
                             {}, InputError::Kind::Limit);
        }
        checkAxis(scenario, axis);
        std::vector<SweepPoint> longer;
        for (const SweepPoint& point : sweep.points) {
            for (const std::string& value : axis.values)
                longer.emplace_back(point).values.push_back(value);
        }
        sweep.points = std::move(longer);
    }
    return sweep;
}

Scenario scenarioAt(Scenario scenario, const std::vector<SweepAxis>& axes,
                    const std::vector<std::string>& values) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
        applyAxisValue(scenario, axes[axis].name, values[axis]);
    return scenario;
}

void runSweep(Sweep& sweep, const Scenario& scenario, const RunOptions& options,
              const std::function<void(std::size_t index, const SweepPoint&)>& onPoint) {
    forEachInParallel(sweep.points.size(), options, [&](std::size_t index, const RunOptions& each) {
        SweepPoint& point = sweep.points[index];
        // Trying other guesses at every point would take longer than the sweep itself.
        const bool atAnEnd = index == 0 || index + 1 == sweep.points.size();
        Run run = (atAnEnd ? simulateAndWeigh
                           : simulate)(scenarioAt(scenario, sweep.axes, point.values), each);
        if (!run.failed())
            point.summary = summaryOf(run);
        point.diagnostics = std::move(run.diagnostics);
        point.filesRead = run.scenario.filesRead;
        if (onPoint)
            onPoint(index, point);
    });
}

} // namespace warpscope
