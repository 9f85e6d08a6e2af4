#pragma once

// The table of accesses, for its widget and its scene alike.

#include "views/scenes/scene.h"

#include <QVariant>

namespace warpscope::scenes {

enum class AccessColumn { Line, Access, Kind, Requests, Actual, Ideal, Cost, Excess, Used, L1Hits };
inline constexpr int kAccessColumnCount = 10;

struct AccessColumnInfo {
    const char* title;
    const char* meaning;
    bool numeric;
    bool answer; ///< Hidden while the user predicts.
};

const AccessColumnInfo& infoOf(AccessColumn column);

struct AccessRow {
    SiteRef site;
    const SiteReport* report = nullptr;
    const Run* run = nullptr;

    QString text(AccessColumn column) const;
    QVariant sortKey(AccessColumn column) const;
    TypeStyle style(AccessColumn column) const;
};

/// Those that ran, with the most needless transactions first. Or in source order, which gives
/// nothing away. They point into the run.
std::vector<AccessRow> accessRowsOf(const Run& run, bool worstFirst);
/// The first of those, unless it is ideal.
std::optional<AccessRow> worstAccessOf(const Run& run);
/// Its first recorded request.
std::optional<RequestIndex> firstRequestOf(const Run& run, SiteRef site);
/// A bar that grows with the cost's logarithm, and the factor beside it.
void paintCost(Canvas& canvas, const QRectF& cell, double cost);

} // namespace warpscope::scenes
