// The DRAM view: bursts on the channels over time, the banks with their open rows, and how much of
// a burst was wanted.

#include "model/base/wording.h"
#include "model/explain/roofline.h"
#include "views/scenes/naming.h"
#include "views/scenes/time/time_axis.h"

#include <algorithm>
#include <map>

namespace warpscope::scenes {
namespace {

constexpr double kChannelLabelsWidth = 62;
constexpr double kLeastRowHeight = 17;
constexpr double kWidthForBanks = 560;
constexpr std::ptrdiff_t kBurstsInSight = 96;
constexpr Cycle kFewestDramCycles = 80;

/// Of the reads.
struct BurstSummary {
    bool any = false;
    double wantedShare = 0;
    double openRowShare = 0;
};

BurstSummary summaryOfBursts(const LaunchReport& launch) {
    double bursts = 0;
    double inOpenRows = 0;
    for (const LaunchTimeline::Burst& burst : launch.time.timeline->bursts) {
        bursts += burst.writes ? 0 : 1;
        inOpenRows += burst.writes || burst.opensRow ? 0 : 1;
    }
    // Over the launch, since a later request may use what an earlier one brought along.
    const auto [demand, traffic] = launch.counters().where(
        [](const AccessKind& kind) { return reachesL2(kind.space) && kind.op != Op::Store; });
    if (bursts == 0 || traffic.dramReadSectors == 0)
        return {};
    return {true,
            std::min(1.0, static_cast<double>(demand.distinctBytes) /
                              static_cast<double>(traffic.dramReadSectors * kSectorBytes)),
            inOpenRows / bursts};
}

class DramPicture {
public:
    explicit DramPicture(const SceneContext& context)
        : context_(context), canvas_(context.canvas), theme_(context.theme),
          gpu_(*context.run().machine.gpu), launch_(launchInView(context.input)),
          timeline_(*launch_.time.timeline) {}

    void paint(const QRectF& area) {
        if (timeline_.bursts.empty()) {
            context_.hint(context_.titledCard(area, "DRAM", {}),
                          "Nothing goes to or from DRAM here. Loads hit in a cache, and what is "
                          "stored stays in L2 until it is evicted.");
            return;
        }
        const double sideWidth =
            area.width() < kWidthForBanks ? 0 : std::clamp(0.3 * area.width(), 184.0, 320.0);
        const QRectF card = area.adjusted(0, 0, sideWidth > 0 ? -sideWidth - kCardGap : 0, 0);
        const QRectF inside =
            context_.titledCard(card, "Channels",
                                hasCrowd() ? "one SM among all · the mapping is assumed"
                                           : "the mapping of addresses is assumed");
        const QRectF plot =
            inside.adjusted(kChannelLabelsWidth, TimeAxis::kHeight, 0, -kLegendHeight);
        const TimeAxis axis(context_, timeline_, usualStretch(), plot,
                            [this](TimeAxis::Stretch stretch) { return tellingCycleIn(stretch); });
        canvas_.label({inside.left(), inside.top(), kChannelLabelsWidth - 20, 16}, "cycle",
                      type::kSmall, theme_.muted);
        axis.paintScale();
        paintChannels(axis, plot);
        axis.paintCursor();
        if (context_.style.legend)
            paintLegend(
                context_,
                {inside.left(), inside.bottom() - kLegendHeight + 6, inside.width(), kLegendHeight},
                legend());
        if (sideWidth == 0)
            return;
        const QRectF side(area.right() - sideWidth, area.top(), sideWidth, area.height());
        constexpr double kSummaryHeight = 142;
        paintSummary({side.left(), side.top(), side.width(), kSummaryHeight});
        paintBanks(side.adjusted(0, kSummaryHeight + kCardGap, 0, 0), axis.cursor());
    }

private:
    bool hasCrowd() const { return !launch_.time.ordersRequests && launch_.shape.grid.count() > 1; }

    /// A large launch shows its middle, where L2 is full and writes back.
    TimeAxis::Stretch usualStretch() const {
        std::vector<Cycle> starts;
        for (const LaunchTimeline::Burst& burst : timeline_.bursts)
            starts.push_back(burst.start);
        const auto first = starts.begin() + (hasCrowd() ? std::ssize(starts) / 2 : 0);
        const auto last = first + std::min(kBurstsInSight, starts.end() - first);
        std::ranges::nth_element(starts, first);
        std::partial_sort(first, last, starts.end());
        // A burst must be wide enough to show its bytes.
        const Cycle burstCycles = timeline_.bursts[0].end - timeline_.bursts[0].start;
        const Cycle longest = std::max(kFewestDramCycles, (hasCrowd() ? 100 : 40) * burstCycles);
        const Cycle length = hasCrowd() ? longest
                                        : std::clamp(last[-1] - *first + 3 * burstCycles,
                                                     kFewestDramCycles, longest);
        return {std::max<Cycle>(0, *first - length / 16), length};
    }

    Cycle tellingCycleIn(TimeAxis::Stretch stretch) const {
        Cycle last = stretch.start;
        for (const LaunchTimeline::Burst& burst : timeline_.bursts) {
            if (burst.start < stretch.start + stretch.length * 3 / 4)
                last = std::max(last, burst.start + 1);
        }
        return last;
    }

    /// The first channels with a burst in sight get a row, as many as can show their bursts' bytes.
    void paintChannels(const TimeAxis& axis, const QRectF& plot) {
        const auto mostRows =
            static_cast<std::size_t>(std::max(1.0, plot.height() / kLeastRowHeight));
        for (const LaunchTimeline::Burst& burst : timeline_.bursts) {
            if (rowOf_.size() < mostRows && axis.shows(burst.start, burst.end))
                rowOf_[burst.channel] = 0;
        }
        for (int channel = 0;
             hasCrowd() && channel < timeline_.channels && rowOf_.size() < mostRows; ++channel)
            rowOf_[channel] = 0;
        const double height = std::min(
            30.0, plot.height() / static_cast<double>(std::max<std::size_t>(rowOf_.size(), 1)));
        int count = 0;
        for (auto& [channel, row] : rowOf_) {
            row = count++;
            canvas_.label({plot.left() - kChannelLabelsWidth, plot.top() + (row + 0.5) * height - 7,
                           kChannelLabelsWidth - 2, 14},
                          QString(timeline_.channels > 99 ? "chan. %1" : "channel %1").arg(channel),
                          type::kSmall, theme_.muted);
        }
        if (hasCrowd())
            paintCrowd(axis, plot, height);
        std::vector<double> drawnTo(rowOf_.size(), 0);
        for (const LaunchTimeline::Burst& burst : timeline_.bursts) {
            if (!axis.shows(burst.start, burst.end) || !rowOf_.contains(burst.channel))
                continue;
            const int row = rowOf_[burst.channel];
            const double left = axis.xOf(burst.start);
            const QRectF place(left, plot.top() + row * height,
                               std::max(1.5, axis.xOf(burst.end) - left), height);
            if (std::abs(place.right() - std::exchange(drawnTo[row], place.right())) > 0.75)
                paintBurst(axis, burst, place);
        }
    }

    QColor colourOfCrowd(bool writes) const {
        return theme_.tint(writes ? theme_.dirty : theme_.hit, 0.3);
    }

    /// The clock knows how long the other SMs keep DRAM busy, but not on which channel.
    void paintCrowd(const TimeAxis& axis, const QRectF& plot, double rowHeight) {
        double drawnTo = 0;
        for (const LaunchTimeline::CrowdsTurn& turn : timeline_.crowdsTurns) {
            if (!axis.shows(turn.start, turn.end) || axis.xOf(turn.end) < drawnTo + 1)
                continue;
            const double left = std::max(drawnTo, axis.xOf(turn.start));
            drawnTo = axis.xOf(turn.end);
            writes_ |= turn.writes;
            for (int row = 0; row < std::ssize(rowOf_); ++row)
                axis.fill(
                    {left, plot.top() + (row + 0.14) * rowHeight, drawnTo - left, 0.72 * rowHeight},
                    colourOfCrowd(turn.writes), 0);
        }
    }

    void paintBurst(const TimeAxis& axis, const LaunchTimeline::Burst& burst, const QRectF& place) {
        const double inset = place.height() > 4 ? 0.14 * place.height() : 0;
        QRectF bar = place.adjusted(0, inset, place.width() > 6 ? -1 : 0, -inset);
        const QColor colour = burst.writes ? theme_.dirty : theme_.hit;
        writes_ |= burst.writes;
        if (burst.opensRow && bar.width() > 5) {
            const double opening = std::max(
                2.0, bar.width() * (1 - 1.0 * burst.bytes /
                                            std::max<int>(burst.bytes, gpu_.dramRowMissBytes)));
            axis.fill({bar.left(), bar.top(), opening, bar.height()}, theme_.muted, 0);
            bar.setLeft(bar.left() + opening);
        }
        const double wanted = std::max(1.0, bar.width() * burst.wantedBytes / burst.bytes);
        wastes_ |= burst.wantedBytes < burst.bytes;
        if (wanted < bar.width())
            axis.fill(bar, theme_.waste, 0);
        axis.fill({bar.left(), bar.top(), wanted, bar.height()}, colour, 0);
        if (place.width() < 3)
            return;
        context_.addRegion(
            {.rect = place,
             .kind = HitRegion::Kind::Wait,
             .request = burst.writes ? std::nullopt : timeline_.trips[burst.trip].request,
             .note = QString("Channel %1, bank %2 %3 %4 %5%6")
                         .arg(burst.channel)
                         .arg(burst.bank)
                         .arg(burst.writes ? "writes" : "reads", bytesText(burst.bytes),
                              burst.opensRow ? "after opening a row" : "in its open row",
                              burst.writes ? QString()
                                           : QString("; the request wants %1")
                                                 .arg(bytesText(burst.wantedBytes)))});
    }

    void paintGauge(const QRectF& place, double share, const QString& words, const QColor& colour,
                    bool restIsWasted) const {
        const QRectF bar(place.left(), place.top() + 19, place.width(), 18);
        if (restIsWasted)
            canvas_.hatch(bar, theme_.waste);
        else
            canvas_.fill(bar, theme_.inset, 4);
        canvas_.frame(bar, theme_.outline, 4);
        canvas_.fill({bar.left(), bar.top(), std::max(2.0, bar.width() * share), bar.height()},
                     colour, 4);
        canvas_.label({place.left(), place.top(), place.width(), 17},
                      words.arg(qtText(formatPercent(share))), type::kStrong, colour);
    }

    void paintSummary(const QRectF& card) const {
        const BurstSummary summary = summaryOfBursts(launch_);
        const QRectF inside = context_.titledCard(card, "Over the launch", {});
        paintGauge(inside, launch_.time.busy(Unit::Dram) / launch_.time.cycles, "%1 busy",
                   theme_.accent, false);
        if (summary.any)
            paintGauge(inside.translated(0, 46), summary.wantedShare, "%1 wanted",
                       theme_.costColour(1 / std::max(summary.wantedShare, 0.01)), true);
    }

    QColor colourOfOpenRow() const { return theme_.tint(theme_.accent, 0.35); }

    void paintBanks(const QRectF& card, Cycle now) const {
        const QRectF inside =
            context_.titledCard(card, "Banks now", hasCrowd() ? "of one SM" : QString());
        const QRectF grid = inside.adjusted(0, 0, 0, -34);
        const QSizeF cell(grid.width() / gpu_.dramBanks,
                          std::min(22.0, grid.height() / static_cast<double>(std::max<std::size_t>(
                                                             rowOf_.size(), 1))));
        std::vector<const LaunchTimeline::Burst*> latest(rowOf_.size() * gpu_.dramBanks);
        for (const LaunchTimeline::Burst& burst : timeline_.bursts) {
            if (const auto row = rowOf_.find(burst.channel);
                burst.start <= now && row != rowOf_.end())
                latest[row->second * gpu_.dramBanks + burst.bank] = &burst;
        }
        const double gap = cell.height() > 4 ? 1.5 : 0;
        for (std::size_t at = 0; at < latest.size(); ++at) {
            const std::size_t row = at / gpu_.dramBanks;
            const LaunchTimeline::Burst* burst = latest[at];
            canvas_.fill({grid.left() + static_cast<double>(at % gpu_.dramBanks) * cell.width(),
                          grid.top() + static_cast<double>(row) * cell.height(), cell.width() - 1.5,
                          cell.height() - gap},
                         burst == nullptr   ? theme_.inset
                         : now < burst->end ? theme_.accent
                                            : colourOfOpenRow(),
                         gap > 0 ? 2 : 0);
        }
        canvas_.label(
            {inside.left(), inside.bottom() - 30, inside.width(), 15},
            QString("%1 of %2").arg(rowOf_.size()).arg(countOf(timeline_.channels, "channel")),
            type::kSmall, theme_.muted);
        paintLegend(context_, {inside.left(), inside.bottom() - 16, inside.width(), kLegendHeight},
                    {{"row open", colourOfOpenRow()}, {"busy", theme_.accent}});
    }

    std::vector<LegendEntry> legend() const {
        std::vector<LegendEntry> entries{{"opens a row", theme_.muted}, {"wanted", theme_.hit}};
        if (hasCrowd())
            entries.push_back({"other SMs", colourOfCrowd(false)});
        if (wastes_)
            entries.push_back({"comes along", theme_.waste});
        if (writes_)
            entries.push_back({"written back", theme_.dirty});
        return entries;
    }

    const SceneContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const Gpu& gpu_;
    const LaunchReport& launch_;
    const LaunchTimeline& timeline_;
    std::map<int, int> rowOf_; ///< By channel.
    bool writes_ = false;
    bool wastes_ = false;
};

void paintDram(const SceneContext& context, const QRectF& area) {
    DramPicture(context).paint(area);
}

LaunchWords wordsOnDram(const Run& run, const LaunchReport& launch) {
    if (!launch.time.timeline || run.preview || !run.complete())
        return {"DRAM's work is not known cycle by cycle"};
    const std::uint64_t bytes = bytesAt(ByteLevel::Dram, launch.counters());
    if (bytes == 0)
        return {"DRAM is idle", "The caches serve all of this launch."};
    const BurstSummary summary = summaryOfBursts(launch);
    const double busy = launch.time.busy(Unit::Dram) / launch.time.cycles;
    const bool wastes = summary.any && summary.wantedShare < 0.75;
    const QString detail =
        QString("It moves %1 over %2, and is busy in %3 of all cycles.")
            .arg(bytesText(bytes), countOf(launch.time.timeline->channels, "channel"),
                 qtText(formatPercent(busy)));
    const QString rows = !summary.any ? QString()
                                      : QString(" %1 of the bursts find their row open.")
                                            .arg(qtText(formatPercent(summary.openRowShare)));
    if (wastes)
        return {QString("Only %1 of what DRAM delivers is wanted")
                    .arg(qtText(formatPercent(summary.wantedShare))),
                detail + rows,
                "DRAM moves whole bursts, so neighbouring lanes should read neighbouring bytes."};
    if (busy > 0.6)
        return {"DRAM is kept busy with bytes that are wanted", detail + rows};
    return {"DRAM has time to spare", detail + rows,
            "The Cycles view shows what the warps wait for."};
}

} // namespace

const ViewDescriptor kDramView{
    .name = "dram",
    .title = "DRAM",
    .purpose = "Bursts on DRAM's channels and banks, and how much of each was wanted.",
    .subject = ViewSubject::Time,
    .controls = kZoomControl,
    .zoom = ZoomRange{1.0 / 4096, 4},
    .needsCaches = false,
    .isTable = false,
    .squeezesOnPaper = true,
    .paint = paintDram,
    .height = +[](const SceneInput&, const SceneStyle&, double) { return 400.0; },
    .group = ViewGroup::Run,
    .words = wordsOnDram,
};

} // namespace warpscope::scenes
