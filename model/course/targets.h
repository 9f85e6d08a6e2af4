#pragma once

#include "model/course/mark.h"
#include "model/explain/metrics.h"
#include "model/scenario/directives.h"

namespace warpscope {

/// An `//@ expect` line: two formulas over a run's figures and the file's parameters, compared.
struct Target {
    /// Nothing where it has no value, such as the hit rate of no loads.
    using Formula = std::function<std::optional<double>(const RunSummary&)>;
    enum class Relation { Less, AtMost, Equal, AtLeast, Greater };

    std::string text;
    Formula value;
    Relation relation = Relation::AtMost;
    Formula bound;
    Metric::Unit unit = Metric::Unit::Ratio;

    TargetResult resultOn(const RunSummary& run) const;
};

/// The directives of a text as the front ends see them, once it is cleaned. Throws InputError.
std::vector<source::Directive> directivesOf(std::string_view text);

/// Throws InputError for a line that cannot be read.
std::vector<Target> readTargets(const std::vector<source::Directive>& directives,
                                const std::vector<Parameter>& parameters);

/// Judges a finished run by its own `//@ expect` lines, and by any further targets.
Mark markOfRun(const Run& run, const std::vector<Target>& further = {});

} // namespace warpscope
