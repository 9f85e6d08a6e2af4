#include "views/scenes/time/in_flight.h"

#include "model/base/wording.h"
#include "views/scenes/naming.h"

#include <algorithm>
#include <set>

namespace warpscope::scenes {
namespace {

class InFlightPicture {
public:
    InFlightPicture(const SceneContext& context, const LaunchReport& launch, int sm, int slotCount,
                    Cycle now)
        : context_(context), canvas_(context.canvas), theme_(context.theme),
          gpu_(*context.run().machine.gpu), launch_(launch), timeline_(*launch.time.timeline),
          sm_(sm), slots_(slotCount), now_(now) {
        for (const LaunchTimeline::Trip& trip : timeline_.trips) {
            if (trip.issued > now)
                break;
            if (trip.issuer.sm == sm && trip.done > now)
                trips_.push_back(&trip);
        }
    }

    void paint(const QRectF& card) {
        const QRectF inside = context_.titledCard(card, "In flight now", {});
        const std::vector<double> heights = distribute({{46, 50, 56},
                                                        {8, 14, 26, 1},
                                                        {46, 50, 56},
                                                        {8, 30, 80, 3},
                                                        {24, 28, 40},
                                                        {8, 30, 80, 3},
                                                        {42, 46, 56}},
                                                       inside.height());
        double top = inside.top();
        for (std::size_t part = 0; part < heights.size(); top += heights[part++]) {
            if (part % 2 == 0)
                bands_[part / 2] = {inside.left(), top, inside.width(), heights[part]};
        }
        const double width = std::min(inside.width() - 16, slots_ * 30.0);
        lanes_ = {inside.center().x() - width / 2, 0, width, 0};

        for (const QRectF& band : bands_)
            canvas_.fill(band, theme_.inset, 8);
        for (int slot = 0; slot < slots_ && laneWidth() > 8; ++slot) {
            for (int gap = kWarps; gap < kDram; ++gap)
                canvas_.line({xOf(slot), bands_[gap].bottom()}, {xOf(slot), bands_[gap + 1].top()},
                             theme_.border, 1.5);
        }
        paintWarps();
        paintFirstLevel();
        if (gpu_.l2Bytes > 0)
            paintBandTitle(kL2, "L2", countOf(gpu_.l2LatencyCycles, "cycle") + " away");
        paintDram();
        for (const LaunchTimeline::Trip* trip : trips_)
            paintTrip(*trip);
    }

private:
    enum Band { kWarps, kFirst, kL2, kDram };

    double laneWidth() const { return lanes_.width() / slots_; }
    double xOf(int slot) const { return lanes_.left() + (slot + 0.5) * laneWidth(); }
    QRectF cellOf(int slot, double top, double height) const {
        const double width = std::max(1.5, laneWidth() - std::min(6.0, laneWidth() / 4));
        return {xOf(slot) - width / 2, top, width, height};
    }

    void paintBandTitle(Band band, const QString& title, const QString& note) const {
        QRectF line(bands_[band].left() + 8, bands_[band].top() + 4, bands_[band].width() - 16, 18);
        line.setLeft(line.left() + canvas_.label(line, title, type::kStrong, theme_.text) + 6);
        if (widthOf(note, type::kSmall) <= line.width())
            canvas_.label(line, note, type::kSmall, theme_.muted, Qt::AlignRight);
    }

    void paintWarps() const {
        int resident = 0;
        int waiting = 0;
        for (const LaunchTimeline::Span& span : timeline_.sms[sm_].spans) {
            if (span.start > now_ || span.end <= now_)
                continue;
            ++resident;
            waiting += span.doing != Doing::Runs ? 1 : 0;
            const QRectF cell = cellOf(span.slot, bands_[kWarps].bottom() - 23, 18);
            const QColor colour = colourOf(theme_, span.doing);
            canvas_.fill(cell, colour, std::min(5.0, cell.width() / 3));
            if (cell.width() >= 14)
                canvas_.fittedLabel(cell, QString::number(span.slot), type::kLabel,
                                    theme_.textOn(colour));
        }
        paintBandTitle(kWarps, "Warps",
                       resident == 0  ? "none resident"
                       : waiting == 0 ? "none waits"
                       : waiting == resident
                           ? resident == 1 ? "it waits" : QString("all %1 wait").arg(resident)
                           : QString("%1 of %2 wait").arg(waiting).arg(resident));
    }

    /// What has missed is an empty slot, and what the banks are serving is solid.
    void paintFirstLevel() const {
        const auto queued =
            std::ranges::count_if(trips_, [&](const auto* trip) { return now_ < trip->served; });
        std::uint64_t pendingBytes = 0;
        std::set<int> drawn;
        for (const LaunchTimeline::Trip* trip : trips_) {
            const bool passes = now_ >= trip->served && now_ <= trip->leaves;
            const bool pending =
                now_ > trip->leaves && trip->level != Level::Sm && awaitsData(trip->op);
            pendingBytes += pending ? trip->bytes : 0;
            const QRectF cell = cellOf(trip->issuer.slot, bands_[kFirst].bottom() - 20, 13);
            if (passes || (pending && cell.width() < 5))
                canvas_.fill(cell, passes ? tripColour(*trip) : theme_.tint(tripColour(*trip), 0.4),
                             std::min(3.0, cell.width() / 3));
            else if (pending && drawn.insert(trip->issuer.slot).second)
                canvas_.frame(cell, tripColour(*trip), 3);
        }
        const bool inBanks =
            std::ranges::any_of(trips_, [](const auto* trip) { return usesBanks(trip->space); });
        paintBandTitle(kFirst, inBanks ? "Banks" : "L1",
                       queued > 1 || (queued > 0 && pendingBytes == 0)
                           ? QString("%1 in the queue").arg(queued)
                       : pendingBytes > 0 ? bytesText(pendingBytes) + " pending"
                                          : QString());
    }

    void paintDram() const {
        const QString busy =
            qtText(formatPercent(launch_.time.busy(Unit::Dram) / launch_.time.cycles));
        const QString full =
            QString("%1 away, %2 busy").arg(countOf(gpu_.dramLatencyCycles, "cycle"), busy);
        paintBandTitle(kDram, "DRAM",
                       widthOf(full, type::kSmall) + 66 < bands_[kDram].width() ? full
                                                                                : busy + " busy");
        const QRectF row(bands_[kDram].left() + 8, bands_[kDram].bottom() - 18,
                         bands_[kDram].width() - 16, 12);
        const double width = row.width() / timeline_.channels;
        canvas_.fill(row, theme_.surface, 3);
        for (const LaunchTimeline::CrowdsTurn& turn : timeline_.crowdsTurns) {
            if (turn.start <= now_ && now_ < turn.end)
                canvas_.fill(row, theme_.tint(turn.writes ? theme_.dirty : theme_.miss, 0.45), 3);
        }
        // A burst is too short to see, so its channel glows for a while around it.
        const Cycle glow = gpu_.dramLatencyCycles / 16;
        for (const LaunchTimeline::Burst& burst : timeline_.bursts) {
            if (burst.start - glow <= now_ && now_ < burst.end + glow)
                canvas_.fill({row.left() + burst.channel * width, row.top(),
                              std::max(1.5, width - 1), row.height()},
                             burst.writes ? theme_.dirty : theme_.miss, std::min(3.0, width / 4));
        }
    }

    QColor tripColour(const LaunchTimeline::Trip& trip) const {
        return trip.conflicts ? theme_.conflict : colourOf(theme_, trip.level);
    }

    /// Requests are thin and data is solid, as in the Journey. Both move only between the bands.
    void paintTrip(const LaunchTimeline::Trip& trip) const {
        const auto share = [&](Cycle from, Cycle to) {
            return static_cast<double>(now_ - from) /
                   static_cast<double>(std::max<Cycle>(to - from, 1));
        };
        bool down = true;
        int gap = kWarps;
        double along = 0;
        if (now_ < trip.served) {
            along = share(trip.issued, trip.served);
        } else if (now_ <= trip.leaves || (trip.level == Level::Sm && !awaitsData(trip.op))) {
            return;
        } else if (trip.level == Level::Sm) {
            down = false;
            along = 1 - share(trip.leaves, trip.done);
        } else {
            const double way = share(trip.leaves, trip.done);
            down = way < 0.5 || !awaitsData(trip.op);
            const int gaps = trip.level == Level::Dram && awaitsData(trip.op) ? 2 : 1;
            const double depth = gaps * (awaitsData(trip.op) ? 1 - std::abs(1 - 2 * way) : way);
            gap = kFirst + std::min(gaps - 1, static_cast<int>(depth));
            along = depth - (gap - kFirst);
        }
        const double top = bands_[gap].bottom() + 3;
        const QRectF cell = cellOf(trip.issuer.slot,
                                   top + along * std::max(0.0, bands_[gap + 1].top() - 9 - top), 6);
        const double half = std::clamp(cell.width() / 2, 1.5, 5.0);
        const double x = cell.center().x();
        if (down && !sendsData(trip.op)) {
            QPainterPath chevron({x - half, cell.top()});
            chevron.lineTo(x, cell.top() + half + 1);
            chevron.lineTo(x + half, cell.top());
            canvas_.stroke(chevron, tripColour(trip), half > 3 ? 1.8 : 1.1);
        } else {
            canvas_.fill(cell, sendsData(trip.op) ? theme_.dirty : tripColour(trip),
                         std::min(2.5, cell.width() / 3));
        }
        context_.painted.flights.push_back({{x, bands_[gap + (down ? 0 : 1)].center().y(), x,
                                             bands_[gap + (down ? 1 : 0)].center().y()},
                                            !down || sendsData(trip.op)});
    }

    const SceneContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const Gpu& gpu_;
    const LaunchReport& launch_;
    const LaunchTimeline& timeline_;
    int sm_;
    int slots_;
    Cycle now_;
    std::vector<const LaunchTimeline::Trip*> trips_;
    std::array<QRectF, 4> bands_;
    QRectF lanes_;
};

} // namespace

void paintInFlight(const SceneContext& context, const QRectF& card, const LaunchReport& launch,
                   int sm, int slotCount, Cycle now) {
    InFlightPicture(context, launch, sm, slotCount, now).paint(card);
}

} // namespace warpscope::scenes
