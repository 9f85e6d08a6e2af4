// The Journey: one request, from the warp's lanes down to DRAM and back.

#include "views/scenes/journey/picture.h"

#include <algorithm>

namespace warpscope::scenes {
namespace journey {
namespace {

/// The share of a stage in which things move. The rest lets the eye settle.
constexpr double kMovingShare = 0.85;
constexpr std::size_t kBlankRows = 8;

Progress progressOf(const SceneInput& input) {
    const std::vector<Stage> stages = stagesOf(*input.run, *input.step);
    const int last = static_cast<int>(stages.size()) - 1;
    const Stage& stage = stages[std::clamp(input.moment.stage, 0, last)];
    const double phase = input.moment.stage > last ? 1 : input.moment.phase;
    const double moving = within(phase, 0, kMovingShare);
    const auto progressIn = [&](Stage::Kind kind) {
        return stage.kind == kind ? moving : stage.kind > kind ? 1.0 : 0.0;
    };
    const auto has = [&](Stage::Kind kind) {
        return std::any_of(stages.begin(), stages.end(),
                           [kind](const Stage& one) { return one.kind == kind; });
    };

    Progress progress;
    progress.found = progressIn(Stage::Kind::Find);
    progress.served = progressIn(Stage::Kind::Serve) * input.step->outcome.passes.size();
    if (stage.kind == Stage::Kind::Serve) {
        progress.served = stage.firstPass + stage.passCount * moving;
        progress.activePass =
            std::min(static_cast<int>(progress.served), stage.firstPass + stage.passCount - 1);
    }
    progress.toL2 = progressIn(Stage::Kind::ToL2);
    progress.toDram = progressIn(Stage::Kind::ToDram);

    // The way back takes one leg for each level that was reached.
    const int lowerLegs = (has(Stage::Kind::ToDram) ? 1 : 0) + (has(Stage::Kind::ToL2) ? 1 : 0);
    const double legs = within(progressIn(Stage::Kind::Finish), 0, kMovingShare) * (lowerLegs + 1);
    progress.fromDram = within(legs, 0, 1);
    progress.fromL2 = within(legs, std::max(0, lowerLegs - 1), std::max(1, lowerLegs));
    progress.delivered = within(legs, lowerLegs, lowerLegs + 1);
    if (stage.kind != Stage::Kind::Finish || phase < kMovingShare)
        progress.caption = stage.caption;
    return progress;
}

LaneMask selectedLanesOf(const Picture& picture) {
    LaneMask lanes = picture.context.input.selection.lanes & picture.step.request.mask;
    for (const Row& row : picture.model.rows) {
        for (const Word& word : row.words)
            lanes |= picture.isSelected(word) && picture.context.input.selection.lanes == 0
                         ? word.lanes
                         : 0;
    }
    return lanes;
}

std::vector<LegendEntry> legendOf(const Picture& picture) {
    const Theme& theme = picture.theme;
    std::vector<LegendEntry> entries{
        {"wanted, coloured by " + passNoun(picture.context.run(), picture.step), theme.group(0)}};
    if (picture.step.request.space == Space::Shared) {
        entries.push_back({"idle bank", theme.border});
        if (picture.step.outcome.tally.cost() > 1)
            entries.push_back({"bank in conflict", theme.conflict, LegendEntry::Mark::Frame});
        return entries;
    }
    entries.push_back({"moved but not wanted", theme.waste, LegendEntry::Mark::Hatch});
    entries.push_back({"not moved", theme.border});
    return entries;
}

void paintFooter(const Picture& picture) {
    QRectF footer = picture.layout.footer;
    const std::vector<LegendEntry> legend = legendOf(picture);
    const double taken =
        picture.canvas.label(footer, picture.progress.caption, type::kStrong, picture.theme.text);
    if (taken + 24 + legendWidth(legend) > footer.width())
        return;
    footer.setLeft(footer.right() - legendWidth(legend));
    paintLegend(picture.context, footer, legend);
}

/// The lanes, and empty rows to work the answer out in.
Model questionModelOf(const SceneInput& input) {
    Model model = blankModelOf(*input.run, *input.step);
    model.rows.resize(kBlankRows);
    return model;
}

/// A step that reaches nothing below the first band, so that the layout gives nothing away.
Step questionStepOf(const SceneInput& input) {
    Step step;
    step.request.space = Space::Shared;
    step.outcome.path = Path::Uncached;
    step.record = input.step->record;
    return step;
}

void paintQuestion(const Context& context, const QRectF& area) {
    const Model model = questionModelOf(context.input);
    SceneStyle style = context.style;
    style.legend = false;
    const Layout layout =
        layOut(model, questionStepOf(context.input), style, area, context.canvas.pixelSize());
    Picture picture{context, context.canvas, context.theme, context.step(), model, layout};
    picture.progress = {.found = 0, .delivered = 0};
    paintWarpCard(picture);
    paintFirstCard(picture);
    paintHeader(picture);

    const QRectF prompt(layout.header.left(), layout.firstCard.top() + 4, layout.header.width(),
                        layout.header.top() - layout.firstCard.top() - 6);
    context.canvas.label(prompt, qtText(questionFor(context.run(), context.step())), type::kTitle,
                         context.theme.accent, Qt::AlignHCenter);
}

} // namespace

bool Picture::isSelected(const Word& word) const {
    const Selection& selection = context.input.selection;
    if (selection.lanes != 0)
        return (selection.lanes & word.lanes) != 0;
    if (selection.memory)
        return selection.memory->overlaps(word.bytes);
    return selection.bank && word.from * model.columns < *selection.bank + 1 &&
           word.to * model.columns > *selection.bank + 1e-6;
}

double Picture::foundShare(LaneMask lanes) const {
    const double start = 0.45 * std::countr_zero(lanes) / kWarpLanes;
    return eased(within(progress.found, start, start + 0.55));
}

void Picture::paintTitle(const QRectF& card, const QString& title, const QString& subtitle,
                         const QRectF& labelled) const {
    constexpr double kBothLines = 34;
    const double room = layout.columns.left() - card.left() - kCardPadding - 4;
    QRectF line(card.left() + kCardPadding,
                card.top() + std::min(11.0, (card.height() - kBothLines) / 2), room, 19);
    const double titleWidth = canvas.label(line, title, type::kTitle, theme.text);
    const QSizeF size(widthOf(subtitle, type::kSmall), 11);
    for (const QPointF offset : {QPointF(0, 20), QPointF(titleWidth + 6, 5.5)}) {
        const QRectF place(line.topLeft() + offset, size);
        if (place.right() <= line.right() && !place.intersects(layout.labelBeside(labelled))) {
            canvas.label(place, subtitle, type::kSmall, theme.muted);
            return;
        }
    }
}

double staggered(double phase, int index, int count) {
    const double start = count > 1 ? 0.4 * index / (count - 1) : 0;
    return eased(within(phase, start, start + (count > 1 ? 0.6 : 1)));
}

void Picture::paintWasted(const QRectF& rect, const QColor& colour, double radius) const {
    canvas.fill(rect, theme.tint(colour, rect.height() < 14 ? 0.1 : 0.05), radius);
    canvas.hatch(rect.adjusted(1, 1, -1, -1), theme.waste);
    if (rect.width() > 6)
        canvas.frame(rect, theme.tint(colour, 0.45), radius);
}

void Picture::paintFate(const QRectF& row, const QString& text, const QColor& colour) const {
    QRectF pill = layout.fateBeside(row);
    pill.setHeight(std::min(row.height(), 20.0));
    pill.moveCenter(layout.fateBeside(row).center());
    canvas.pill(pill, text, colour);
}

} // namespace journey

void paintJourney(const Context& context, const QRectF& area) {
    if (context.input.hideAnswer) {
        journey::paintQuestion(context, area);
        return;
    }
    const Step& step = context.step();
    const journey::Model model = journey::modelOf(context.run(), step);
    const journey::Layout layout =
        layOut(model, step, context.style, area, context.canvas.pixelSize());
    journey::Picture picture{context,
                             context.canvas,
                             context.theme,
                             step,
                             model,
                             layout,
                             journey::progressOf(context.input)};
    picture.selectedLanes = journey::selectedLanesOf(picture);

    paintWarpCard(picture);
    paintFirstCard(picture);
    if (step.request.space == Space::Shared) {
        paintSharedLayoutCard(picture);
    } else {
        if (step.outcome.path != Path::Uncached)
            paintL2Card(picture);
        paintDramCard(picture);
    }
    paintWires(picture);
    paintHeader(picture);
    paintWords(picture, model.rows, layout.rows);
    paintCallout(picture);
    paintFlights(picture);
    paintLinks(picture);
    if (context.style.legend)
        journey::paintFooter(picture);
}

double journeyHeight(const SceneInput& input, const SceneStyle& style, double width) {
    if (!input.hideAnswer)
        return preferredHeight(journey::modelOf(*input.run, *input.step), *input.step, style,
                               width);
    return preferredHeight(journey::questionModelOf(input), journey::questionStepOf(input), style,
                           width);
}

} // namespace warpscope::scenes
