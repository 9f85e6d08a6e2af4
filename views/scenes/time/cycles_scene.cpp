// The Cycles view: the warps of one SM against the clock, and one instant of them as a machine.

#include "model/base/wording.h"
#include "model/explain/bottleneck.h"
#include "views/scenes/naming.h"
#include "views/scenes/time/in_flight.h"

#include <algorithm>
#include <numeric>

namespace warpscope::scenes {
namespace {

constexpr double kCycleLabelsWidth = 56;
constexpr double kIssueStripHeight = 14;
constexpr double kTallestCycleRow = 26;
constexpr double kWidthForMachine = 560;
/// So many of a warp's usual waits are in sight at first.
constexpr double kWaitsInSight = 4.2;
constexpr double kNarrowestBar = 1.5;

constexpr std::array<const char*, kDoingCount> kDoingNames{
    "runs", "waits for L1", "for L2", "for DRAM", "bank conflict", "barrier", "in a queue"};
constexpr std::array<const char*, kDoingCount> kDoingSentences{
    "runs",
    "waits for L1 or shared memory",
    "waits for L2",
    "waits for DRAM",
    "waits for an access with a bank conflict",
    "waits at a barrier",
    "waits for its turn"};

int slotsOf(const LaunchTimeline::Sm& sm) {
    int slotCount = 1;
    for (const LaunchTimeline::Span& span : sm.spans)
        slotCount = std::max(slotCount, span.slot + 1);
    return slotCount;
}

/// A few of the waits that take most time. A long launch shows them from its middle, since its cold
/// start says little of what limits it.
TimeAxis::Stretch usualStretchOf(const LaunchTime& time, const LaunchTimeline::Sm& sm) {
    const LaunchTimeline& timeline = *time.timeline;
    std::array<Cycle, kDoingCount> total{};
    for (const LaunchTimeline::Span& span : sm.spans)
        total[static_cast<int>(span.doing)] +=
            span.doing == Doing::Runs ? 0 : span.end - span.start;
    const auto chief = static_cast<Doing>(std::ranges::max_element(total) - total.begin());
    std::vector<const LaunchTimeline::Span*> waits;
    for (const LaunchTimeline::Span& span : sm.spans) {
        if (span.doing == chief && (waits.empty() || span.slot == waits[0]->slot))
            waits.push_back(&span);
    }
    if (waits.size() < 2 * kWaitsInSight)
        return {0, timeline.end};
    const auto length =
        std::llround(kWaitsInSight * static_cast<double>(waits.back()->start - waits[0]->start) /
                     static_cast<double>(waits.size() - 1));
    const Cycle start = !time.ordersRequests           ? waits[waits.size() / 2]->start
                        : waits[0]->start < length / 2 ? 0
                                                       : waits[1]->start;
    return {start, std::max<Cycle>(length, 120)};
}

class CyclesPicture {
public:
    explicit CyclesPicture(const SceneContext& context)
        : context_(context), canvas_(context.canvas), theme_(context.theme),
          gpu_(*context.run().machine.gpu), launch_(launchInView(context.input)),
          timeline_(*launch_.time.timeline), number_(clockedSmInView(context.input, timeline_)),
          sm_(timeline_.sms[number_]), slots_(slotsOf(sm_)) {}

    void paint(const QRectF& area) {
        const double machineWidth =
            area.width() < kWidthForMachine ? 0 : std::clamp(0.3 * area.width(), 184.0, 320.0);
        const QRectF card = area.adjusted(0, 0, machineWidth > 0 ? -machineWidth - kCardGap : 0, 0);
        const QRectF inside = context_.titledCard(card, QString("SM %1").arg(number_), note());
        const QRectF plot =
            inside.adjusted(kCycleLabelsWidth, TimeAxis::kHeight, 0, -kLegendHeight);
        const bool leavesSm = launch_.time.loadCycles > 0;
        const std::vector<double> heights =
            distribute({{0.8 * slots_, 10.0 * slots_, kTallestCycleRow * slots_, 0},
                        {6, 8, 10},
                        {10, kIssueStripHeight, 18},
                        {0, 6, 10},
                        leavesSm ? Flex{48, 64, 110, 1} : Flex{}},
                       plot.height());
        rows_ = {plot.left(), plot.top(), plot.width(), heights[0]};
        const QRectF issues(plot.left(), rows_.bottom() + heights[1], plot.width(), heights[2]);
        const QRectF chart(plot.left(), issues.bottom() + heights[3], plot.width(), heights[4]);

        const TimeAxis axis(context_, timeline_, usualStretchOf(launch_.time, sm_),
                            rows_ | (leavesSm ? chart : issues),
                            [this](TimeAxis::Stretch stretch) { return tellingCycleIn(stretch); });
        paintLabel({plot.left(), plot.top() - TimeAxis::kHeight, 0, 16}, "cycle", type::kSmall,
                   theme_.muted);
        axis.paintScale();
        paintRows(axis);
        paintIssues(axis, issues);
        if (leavesSm)
            paintBytesInFlight(axis, chart);
        axis.paintCursor();
        if (leavesSm)
            paintLittlesLaw(axis, chart);
        if (context_.style.legend)
            paintLegend(
                context_,
                {inside.left(), inside.bottom() - kLegendHeight + 6, inside.width(), kLegendHeight},
                legend());
        if (machineWidth > 0)
            paintInFlight(context_,
                          {area.right() - machineWidth, area.top(), machineWidth, area.height()},
                          launch_, number_, slots_, axis.cursor());
    }

private:
    QString note() const {
        const QString warps =
            QString("%1 of %2 warps resident").arg(slots_).arg(gpu_.maxWarpsPerSm);
        return launch_.time.ordersRequests || launch_.shape.grid.count() == 1
                   ? warps
                   : warps + " · it stands for all SMs";
    }

    /// Near the middle, the instant with most requests in flight.
    Cycle tellingCycleIn(TimeAxis::Stretch stretch) const {
        constexpr int kCandidates = 9;
        std::array<int, kCandidates> inFlight{};
        const auto candidate = [&](int number) {
            return stretch.start + stretch.length * (6 + number) / 20;
        };
        for (const LaunchTimeline::Trip& trip : timeline_.trips) {
            if (trip.issued > stretch.start + stretch.length)
                break;
            for (int number = 0; number < kCandidates && trip.issuer.sm == number_; ++number)
                inFlight[number] +=
                    trip.issued <= candidate(number) && candidate(number) < trip.done ? 1 : 0;
        }
        return candidate(static_cast<int>(std::ranges::max_element(inFlight) - inFlight.begin()));
    }

    void paintLabel(const QRectF& row, const QString& text, TypeStyle style,
                    const QColor& colour) const {
        canvas_.label(
            {row.left() - kCycleLabelsWidth, row.top(), kCycleLabelsWidth - 6, row.height()}, text,
            style, colour);
    }

    void paintRows(const TimeAxis& axis) {
        const double height = rows_.height() / slots_;
        const int labelEvery =
            static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::ceil(13 / height))));
        for (int slot = 0; slot < slots_; slot += labelEvery)
            paintLabel({rows_.left(), rows_.top() + (slot + 0.5) * height - 7, 0, 14},
                       QString("warp %1").arg(slot), type::kSmall, theme_.muted);
        // Runs go on top, since they are short and must not be lost between the waits.
        for (const bool runs : {false, true}) {
            std::vector<double> drawnTo(slots_, 0);
            for (const LaunchTimeline::Span& span : sm_.spans) {
                if ((span.doing == Doing::Runs) != runs || !axis.shows(span.start, span.end) ||
                    axis.xOf(span.end) < drawnTo[span.slot] + 0.5)
                    continue;
                const double left = axis.xOf(span.start);
                QRectF bar(left, rows_.top() + span.slot * height,
                           std::max(axis.xOf(span.end) - left, runs ? kNarrowestBar : 1), height);
                // Where waits are too many to tell apart, the runs between them would paint over
                // them all.
                if (runs && left < drawnTo[span.slot] + 2 * kNarrowestBar &&
                    bar.width() <= kNarrowestBar)
                    continue;
                drawnTo[span.slot] = bar.right();
                paintSpan(axis, span, bar);
            }
        }
    }

    void paintSpan(const TimeAxis& axis, const LaunchTimeline::Span& span, const QRectF& place) {
        const bool runs = span.doing == Doing::Runs;
        const double inset = place.height() < 3 ? 0
                                                : place.height() * (runs                 ? 0.12
                                                                    : place.height() < 8 ? 0.14
                                                                                         : 0.24);
        const QRectF bar = place.adjusted(0, inset, 0, -inset);
        const QColor colour = colourOf(theme_, span.doing);
        axis.fill(bar,
                  runs || theme_.kind == ThemeKind::Greyscale ? colour : theme_.tint(colour, 0.72),
                  bar.width() > 6 && bar.height() > 5 ? 3 : 0);
        seen_[static_cast<int>(span.doing)] = true;
        if (place.width() < 3)
            return;
        context_.addRegion(
            {.rect = place,
             .kind = HitRegion::Kind::Wait,
             .request = span.trip != LaunchTimeline::kNoTrip ? timeline_.trips[span.trip].request
                                                             : std::nullopt,
             .note = QString("Warp %1 %2, for %3%4")
                         .arg(span.slot)
                         .arg(kDoingSentences[static_cast<int>(span.doing)],
                              countOf(span.end - span.start, "cycle"),
                              span.line > 0 && !runs ? QString(", on line %1").arg(span.line)
                                                     : QString())});
    }

    /// Each column is as full as the schedulers are busy in its cycles.
    void paintIssues(const TimeAxis& axis, const QRectF& strip) const {
        paintLabel(strip, "issuing", type::kLabel, theme_.text);
        canvas_.fill(strip, theme_.inset, 2);
        const Cycle step = std::max<Cycle>(
            1, std::llround(2 * static_cast<double>(axis.end() - axis.start()) / strip.width()));
        for (Cycle from = axis.start(); from < axis.end(); from += step) {
            const auto issued = std::ranges::lower_bound(sm_.issues, from + step) -
                                std::ranges::lower_bound(sm_.issues, from);
            const double share =
                static_cast<double>(issued) / static_cast<double>(step * gpu_.schedulersPerSm);
            const double height = std::max(2.0, share * strip.height());
            if (issued > 0)
                canvas_.fill({axis.xOf(from), strip.bottom() - height,
                              axis.xOf(from + step) - axis.xOf(from), height},
                             axis.colourAt(from, theme_.accent));
        }
    }

    void paintBytesInFlight(const TimeAxis& axis, const QRectF& chart) const {
        const int columns = std::max(1, static_cast<int>(chart.width() / 2));
        const Cycle length = axis.end() - axis.start();
        const auto columnOf = [&](Cycle cycle) {
            return std::clamp<Cycle>((cycle - axis.start()) * columns / length, 0, columns);
        };
        std::vector<double> bytes(columns + 1);
        for (const LaunchTimeline::Trip& trip : timeline_.trips) {
            if (trip.issuer.sm != number_ || !awaitsData(trip.op) ||
                !axis.shows(trip.issued, trip.done))
                continue;
            bytes[columnOf(trip.served)] += trip.bytes;
            bytes[columnOf(trip.done)] -= trip.bytes;
        }
        std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
        const double needed = littlesLawOf(gpu_).bytesToFillDram();
        const double perByte = (chart.height() - 16) / std::max(needed, std::ranges::max(bytes));
        CellFiller filler(canvas_);
        for (int column = 0; column < columns; ++column) {
            const double height = bytes[column] > 0 ? std::max(1.5, bytes[column] * perByte) : 0;
            if (height > 0)
                filler.fill({chart.left() + chart.width() * column / columns,
                             chart.bottom() - height, chart.width() / columns, height},
                            axis.colourAt(axis.start() + length * column / columns,
                                          theme_.tint(theme_.miss, 0.45)));
        }
        filler.flush();
        canvas_.line(chart.bottomLeft(), chart.bottomRight(), theme_.outline);
        const double y = chart.bottom() - needed * perByte;
        for (int dash = 0; dash * 9 + 5 < chart.width(); ++dash)
            canvas_.line({chart.left() + dash * 9, y}, {chart.left() + dash * 9 + 5, y}, theme_.hit,
                         1.5);

        paintLabel({chart.left(), chart.bottom() - 30, 0, 15}, "bytes in", type::kLabel,
                   theme_.text);
        paintLabel({chart.left(), chart.bottom() - 16, 0, 15}, "flight", type::kLabel, theme_.text);
    }

    void paintLittlesLaw(const TimeAxis& axis, const QRectF& chart) const {
        std::uint64_t bytesNow = 0;
        for (const LaunchTimeline::Trip& trip : timeline_.trips) {
            if (trip.issuer.sm == number_ && awaitsData(trip.op) && trip.served <= axis.cursor() &&
                axis.cursor() < trip.done)
                bytesNow += trip.bytes;
        }
        const LittlesLaw law = littlesLawOf(gpu_);
        const QString fills = bytesText(std::llround(law.bytesToFillDram())) + " would fill DRAM";
        const QString sum = QString("%1: %2 B a cycle × %3")
                                .arg(fills)
                                .arg(law.bytesPerCycle, 0, 'f', 1)
                                .arg(countOf(std::llround(law.latencyCycles), "cycle"));
        const QString now = bytesText(bytesNow) + " now";
        const QRectF line(chart.left() + 2, chart.top() - 1, chart.width() - 4, 15);
        const double room =
            line.width() - canvas_.label(line, now, type::kLabel, theme_.miss, Qt::AlignRight) - 12;
        const QString words = widthOf(sum, type::kLabel) < room ? sum : fills;
        canvas_.fill({line.topLeft(), QSizeF(widthOf(words, type::kLabel) + 2, line.height())},
                     theme_.surface, 0);
        canvas_.label(line, words, type::kLabel, theme_.hit);
    }

    std::vector<LegendEntry> legend() const {
        std::vector<LegendEntry> entries;
        bool saidWaits = false;
        for (int doing = 0; doing < kDoingCount; ++doing) {
            const QString name = kDoingNames[doing];
            if (!seen_[doing])
                continue;
            entries.push_back({name.startsWith("for") && !saidWaits ? "waits " + name : name,
                               colourOf(theme_, static_cast<Doing>(doing))});
            saidWaits = doing > 0;
        }
        return entries;
    }

    const SceneContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const Gpu& gpu_;
    const LaunchReport& launch_;
    const LaunchTimeline& timeline_;
    int number_;
    const LaunchTimeline::Sm& sm_;
    int slots_;
    QRectF rows_;
    std::array<bool, kDoingCount> seen_{};
};

void paintCycles(const SceneContext& context, const QRectF& area) {
    CyclesPicture(context).paint(area);
}

double cyclesHeight(const SceneInput& input, const SceneStyle&, double) {
    const LaunchTimeline& timeline = *launchInView(input).time.timeline;
    return 200 +
           std::clamp(22.0 * slotsOf(timeline.sms[clockedSmInView(input, timeline)]), 130.0, 260.0);
}

LaunchWords wordsOnCycles(const Run& run, const LaunchReport& launch) {
    if (run.preview || !run.complete())
        return {"The time is not known", run.preview ? "The launch is still running."
                                                     : "Some traffic could not be counted."};
    const Bottleneck bottleneck = bottleneckOf(run.machine, launch);
    return {qtText(bottleneck.headline),
            QString("%1. The launch takes about %2.")
                .arg(qtText(bottleneck.cause),
                     qtText(formatSeconds(estimateTime(run.machine, launch).seconds))),
            qtText(bottleneck.remedy) + "."};
}

} // namespace

const ViewDescriptor kCyclesView{
    .name = "cycles",
    .title = "Cycles",
    .purpose = "When each warp runs, what it waits for, and what is in flight meanwhile.",
    .subject = ViewSubject::Time,
    .controls = kSmControl,
    .zoom = ZoomRange{1.0 / 1024, 64},
    .needsCaches = false,
    .isTable = false,
    .squeezesOnPaper = true,
    .paint = paintCycles,
    .height = cyclesHeight,
    .group = ViewGroup::Sm,
    .words = wordsOnCycles,
};

} // namespace warpscope::scenes
