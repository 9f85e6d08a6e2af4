#pragma once

// The counters that the window lists, each with its definition and the profilers' names for it.

#include "model/explain/metrics.h"

#include <QString>

#include <span>

namespace warpscope {

struct CounterFigure {
    enum class Unit { Count, Bytes, Share };

    const char* key;
    const char* label; ///< "%1" stands for what the GPU's profiler counts, such as "Sectors".
    Unit unit;
    /// Nothing for a share of nothing.
    std::optional<double> (*valueOf)(const Counters&);
    /// The fewest that could have done, where there is such a figure.
    std::uint64_t (*idealOf)(const Counters&);
    bool (*appliesTo)(const Counters& wholeRun);
    const char* definition;
    const char* nvprofName;
    const char* nsightName;

    QString labelOn(const Gpu& gpu) const;
    /// "65,536", "896 B", "12.5%", or a dash.
    /// An estimate is marked, and gets no more digits than it deserves.
    QString format(std::optional<double> value, bool estimated = false) const;
    QString tooltip() const;
};

std::span<const CounterFigure> counterFigures();

/// "65,536" up to seven digits, and "16.8 M" beyond.
QString compactCount(std::uint64_t count, std::uint64_t longestInFull = 9'999'999);

} // namespace warpscope
