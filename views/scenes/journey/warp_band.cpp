// The warp's lanes, and the wires from them to their words.

#include "views/scenes/journey/picture.h"

#include <algorithm>

namespace warpscope::scenes::journey {
namespace {

constexpr TypeStyle kLaneNumber{11, QFont::DemiBold};

/// The lit pass if the lane is in it, else the lane's first.
int passOfLane(const Picture& picture, int lane) {
    const std::vector<Pass>& passes = picture.step.outcome.passes;
    const auto holds = [lane](const Pass& pass) { return (pass.lanes >> lane & 1) != 0; };
    if (picture.progress.activePass >= 0 && holds(passes[picture.progress.activePass]))
        return picture.progress.activePass;
    return static_cast<int>(std::find_if(passes.begin(), passes.end(), holds) - passes.begin());
}

void paintLane(const Picture& picture, int lane) {
    const Theme& theme = picture.theme;
    const QRectF cell = picture.layout.lane(lane);
    const QRectF textRoom = cell.adjusted(-1, 0, 1, 0);
    const LaneMask self = LaneMask{1} << lane;
    // Every lane gets the size that the widest number can have.
    TypeStyle style = kLaneNumber;
    while (style.pixels > 8 && widthOf("30", style) > cell.width() - 1)
        --style.pixels;
    if ((picture.step.request.mask & self) == 0) {
        picture.canvas.frame(cell, theme.border, 4);
        picture.canvas.fittedLabel(textRoom, QString::number(lane), style, theme.outline);
        picture.context.addRegion(
            {cell, HitRegion::Kind::Lane, {}, {}, QString("Lane %1 is inactive.").arg(lane)});
        return;
    }
    const int pass = passOfLane(picture, lane);
    const QColor hue = picture.hue(pass);
    const double found = picture.foundShare(self);
    const double lit = pass == picture.progress.activePass
                           ? 1
                           : eased(within(picture.progress.delivered, 0.75, 1));
    const QColor fill = mix(mix(theme.border, theme.tint(hue, 0.22), found), hue, lit);
    picture.canvas.fill(cell, fill, 4);
    picture.canvas.fittedLabel(textRoom, QString::number(lane), style,
                               lit > 0.5 ? theme.textOn(hue)
                                         : mix(theme.muted, mix(hue, theme.text, 0.25), found));
    Selection selection{.lanes = self};
    if (!picture.context.input.hideAnswer)
        selection.memory = bytesOfLane(picture.step, lane);
    picture.context.addRegion({cell, HitRegion::Kind::Lane, selection});
}

/// Runs of selected lanes share one ring.
void highlightLanes(const Picture& picture) {
    forEachRun(picture.selectedLanes, [&](int first, int count) {
        picture.context.highlight(
            picture.layout.lane(first) | picture.layout.lane(first + count - 1), 4);
    });
}

/// "a[0], a[3] … a[93]"
QString elementsText(const Picture& picture) {
    const ArrayFinder arrays(picture.context.run(), picture.step);
    const LaneMask mask = picture.step.request.mask;
    const auto textOf = [&](int lane) {
        return arrays.elementText(picture.step.request.space, picture.step.outcome.addresses[lane]);
    };
    bool uniform = std::popcount(mask) > 1;
    forEachLane(mask, [&](int lane) {
        uniform = uniform && picture.step.request.addresses[lane] ==
                                 picture.step.request.addresses[std::countr_zero(mask)];
    });
    if (uniform)
        return "all want " + textOf(std::countr_zero(mask));
    QStringList shown;
    int position = 0;
    forEachLane(mask, [&](int lane) {
        if (position < 2 || position == std::popcount(mask) - 1) {
            const QString text = textOf(lane);
            const qsizetype bracket = text.indexOf('[');
            shown.append(position > 0 && bracket > 0 ? text.mid(bracket) : text);
        }
        ++position;
    });
    return position > 3 ? QString("%1, %2 … %3").arg(shown[0], shown[1], shown[2])
                        : shown.join(", ");
}

/// With as much about its elements as fits beside it.
void paintSourceLine(const Picture& picture, QRectF line) {
    const Request& request = picture.step.request;
    const SiteRef site = siteRefOf(picture.step.record);
    const QString operation = operationText(request.op, request.cacheOp) + " ";
    const QString code = siteText(siteOf(picture.context.run(), site));

    line.setLeft(line.left() +
                 picture.canvas.label(line, operation, type::kCode, picture.theme.muted));
    const double width =
        picture.canvas.label(line, code, {13, QFont::DemiBold, true}, picture.theme.text);
    picture.context.addRegion(
        {{line.topLeft(), QSizeF(width, line.height())}, HitRegion::Kind::Site, {.site = site}});
    line.setLeft(line.left() + width + 20);

    const QString bytes = countOf(request.bytes, "byte") + " a lane";
    for (const QString& note :
         {QString(elementsText(picture) + "  ·  " + bytes), elementsText(picture), bytes}) {
        if (widthOf(note, type::kSmall) <= line.width()) {
            picture.canvas.label(line, note, type::kSmall, picture.theme.muted, Qt::AlignRight);
            return;
        }
    }
}

/// An S-bend from a lane to the head of its word's column, then straight down to the word.
class Wire {
public:
    Wire(const Picture& picture, int lane, const QRectF& word)
        : start_(picture.layout.lane(lane).center().x(), picture.layout.lanes.bottom()),
          bend_(word.center().x(), picture.layout.header.top()),
          end_(word.center().x(), word.top()),
          bendShare_((bend_.y() - start_.y()) / (end_.y() - start_.y())) {}

    QPointF at(double share) const {
        if (share >= bendShare_)
            return bend_ + (end_ - bend_) * within(share, bendShare_, 1);
        const double t = share / bendShare_;
        return {start_.x() + (bend_.x() - start_.x()) * eased(t),
                start_.y() + (bend_.y() - start_.y()) * (t * (1.5 + t * (t - 1.5)))};
    }

    /// From the lane, as far as a share of the way.
    void paint(Canvas& canvas, double share, const QColor& colour, double width) const {
        constexpr int kBendSteps = 14;
        if (share <= 0)
            return;
        if (std::abs(bend_.x() - start_.x()) < 0.5) {
            canvas.line({bend_.x(), start_.y()}, {bend_.x(), at(share).y()}, colour, width);
            return;
        }
        QPainterPath path(start_);
        for (int step = 1; step <= kBendSteps; ++step)
            path.lineTo(at(std::min(share, bendShare_) * step / kBendSteps));
        canvas.stroke(path, colour, width);
        if (share > bendShare_)
            canvas.line(bend_, at(share), colour, width);
    }

private:
    QPointF start_;
    QPointF bend_;
    QPointF end_;
    double bendShare_;
};

template <typename Visit>
void forEachWire(const Picture& picture, Visit visit) {
    for (int index = 0; index < picture.layout.rows.count; ++index) {
        for (const Word& word : picture.model.rows[index].words) {
            const QRectF cell = picture.layout.rows.word(index, word);
            forEachLane(word.lanes,
                        [&](int lane) { visit(Wire(picture, lane, cell), word, lane); });
        }
    }
}

} // namespace

void paintWarpCard(const Picture& picture) {
    const Layout& layout = picture.layout;
    const Issuer& issuer = picture.step.record.issuer;
    const QString warp = QString("Warp %1").arg(int{issuer.warp});
    const QString block = QString("block %1").arg(issuer.block);
    QRectF line = layout.sourceLine;
    picture.canvas.card(layout.warpCard);
    if (layout.lanesSpread) {
        line.setLeft(layout.warpCard.left() + kCardPadding);
        line.setRight(layout.lanes.right());
        line.setLeft(line.left() +
                     picture.canvas.label(line, warp, type::kTitle, picture.theme.text) + 6);
        const double taken =
            picture.canvas.label(line.translated(0, 1.5), block, type::kSmall, picture.theme.muted);
        line.setLeft(std::max(line.left() + taken + 14, layout.columns.left()));
    } else {
        const QString place = block + QString(" · SM %1").arg(issuer.sm);
        const double room = layout.lanes.left() - layout.warpCard.left() - kCardPadding - 4;
        picture.paintTitle(layout.warpCard, warp,
                           widthOf(place, type::kSmall) <= room ? place : block);
        line.setRight(layout.fatesLeft + layout.fatesWidth);
    }
    if (picture.context.style.sourceLine)
        paintSourceLine(picture, line);
    for (int lane = 0; lane < kWarpLanes; ++lane)
        paintLane(picture, lane);
    highlightLanes(picture);
}

void paintWires(const Picture& picture) {
    const Progress& progress = picture.progress;
    const bool returns =
        picture.step.request.op != Op::Store && picture.step.request.op != Op::Reduce;
    const double resting = progress.activePass >= 0 || picture.selectedLanes != 0 ? 0.2 : 0.5;
    LaneMask wired = 0;
    // A lane with several words gets a faint wire to the first alone.
    forEachWire(picture, [&](const Wire& wire, const Word& word, int lane) {
        const LaneMask self = LaneMask{1} << lane;
        if ((wired & self) == 0)
            wire.paint(picture.canvas, picture.foundShare(self),
                       picture.theme.tint(picture.hue(word.pass), resting), 1.1);
        wired |= self;
    });
    forEachWire(picture, [&](const Wire& wire, const Word& word, int lane) {
        const QColor hue = picture.hue(word.pass);
        double token = 0;
        if (word.pass == progress.activePass) {
            token = eased(within(progress.ofPass(word.pass), 0, Progress::kArrival));
            wire.paint(picture.canvas, token, hue, 1.8);
        } else if ((picture.selectedLanes >> lane & 1) != 0) {
            wire.paint(picture.canvas, 1, hue, 1.8);
        }
        if (returns && progress.delivered > 0)
            token = 1 - eased(progress.delivered);
        if (token > 0 && token < 1)
            picture.canvas.dot(wire.at(token), 3.5, hue);
    });
}

} // namespace warpscope::scenes::journey
