#pragma once

#include "model/simulation/simulate.h"

#include <QList>
#include <QPointF>

namespace warpscope {

enum class PlotKind { Transactions, HitRates, Traffic };

/// A recording's running totals, kept at a few hundred points.
class PlaybackSeries {
public:
    static constexpr int kLineCount = 2;

    PlaybackSeries() = default;
    /// The run must have a recording, and outlive it.
    explicit PlaybackSeries(const Run& run);

    /// A point's x counts requests from 1, and its y covers the recording up to there. Line 0 holds
    /// transactions, the L1 hit rate or sectors from L2, and line 1 their ideal, the L2 hit rate or
    /// sectors of DRAM. Rates are in per cent.
    QList<QPointF> pointsUpTo(RequestIndex last, PlotKind kind, int line) const;

private:
    struct Totals {
        RequestIndex end = 0;
        double transactions = 0;
        double idealTransactions = 0;
        double loadSectors = 0;
        double l1HitSectors = 0;
        double l2ReadSectors = 0;
        double l2WriteSectors = 0;
        double l2HitSectors = 0;
        double dramSectors = 0;

        std::optional<double> valueOf(PlotKind kind, int line) const;
    };

    Totals advanced(Totals totals, RequestIndex end) const;

    const Recording* recording_ = nullptr;
    std::vector<std::vector<bool>> cachedLoads_; ///< By launch and site.
    std::vector<Totals> marks_;
};

} // namespace warpscope
