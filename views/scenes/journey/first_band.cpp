// The band under the warp: L1, a cache in its place, or the banks of shared memory.

#include "views/scenes/journey/picture.h"

#include <algorithm>

namespace warpscope::scenes::journey {
namespace {

constexpr double kRowLabelHeight = 13;
constexpr double kNarrowestNumberedWord = 9;

bool isActive(const Picture& picture, const Row& row) {
    return std::any_of(row.words.begin(), row.words.end(),
                       [&](const Word& word) { return word.pass == picture.progress.activePass; });
}

/// Sectors that move are hatched, and words then cover the bytes that were wanted.
void paintMovedSectors(const Picture& picture, const Row& row, const QRectF& rect, double radius) {
    const Theme& theme = picture.theme;
    const double sectorWidth = rect.width() / kSectorsPerLine;
    const double arrived = eased(within(picture.progress.ofPass(row.pass), Progress::kArrival, 1));
    const bool thin = rect.height() < 11;
    const double inset = thin ? 0 : 1.5;
    forEachRun(row.moved, [&](int first, int count) {
        const QRectF run(rect.left() + first * sectorWidth, rect.top(), count * sectorWidth,
                         rect.height());
        QRectF hatched = run.adjusted(inset, inset, -inset, -inset);
        hatched.setWidth(hatched.width() * arrived);
        picture.canvas.fill(
            run, thin ? theme.tint(theme.waste, 0.42) : theme.tint(picture.hue(row.pass), 0.05),
            radius);
        picture.canvas.hatch(hatched, thin ? mix(theme.waste, theme.faint, 0.3) : theme.waste);
        for (int sector = 1; sector < count; ++sector) {
            const double x = run.left() + sector * sectorWidth;
            picture.canvas.line({x, run.top()}, {x, run.bottom()}, theme.outline);
        }
        if (!thin)
            picture.canvas.frame(run, theme.tint(picture.hue(row.pass), 0.45), radius);
    });
}

void paintRowLabels(const Picture& picture, const std::vector<Row>& rows, const RowStack& stack) {
    const auto every = static_cast<int>(
        std::bit_ceil(static_cast<unsigned>(std::ceil(kRowLabelHeight / stack.pitch()))));
    std::vector<double> taken;
    const auto offer = [&](int index) {
        const Row& row = rows[index];
        const QRectF rect = stack.row(index);
        const double middle = rect.center().y();
        const bool repeated = index >= every && rows[index - every].label == row.label;
        if (row.label.isEmpty() || repeated ||
            std::any_of(taken.begin(), taken.end(), [&](double other) {
                return std::abs(other - middle) < kRowLabelHeight - 2;
            }))
            return;
        taken.push_back(middle);
        const QColor colour = row.pass < 0             ? picture.theme.faint
                              : isActive(picture, row) ? picture.theme.text
                                                       : picture.theme.muted;
        picture.canvas.label(picture.layout.labelBeside(rect), row.label,
                             row.labelMatters ? type::kSmall : type::kAddress, colour,
                             Qt::AlignRight);
    };
    for (int index = 0; index < stack.count; ++index) {
        if (rows[index].labelMatters)
            offer(index);
    }
    offer(0);
    offer(stack.count - 1);
    for (int index = every; index < stack.count; index += every)
        offer(index);
}

/// Gaps in the surface's colour, between banks or between sectors.
void paintColumnGaps(const Picture& picture, const RowStack& stack, int columns) {
    for (int column = 1; column < columns; ++column) {
        const double x = stack.rect.left() + stack.rect.width() * column / columns;
        picture.canvas.line({x, stack.rect.top()}, {x, stack.rect.bottom()}, picture.theme.surface,
                            1.2);
    }
}

void paintRows(const Picture& picture, const std::vector<Row>& rows, const RowStack& stack) {
    if (rows.empty())
        return;
    const Selection& selection = picture.context.input.selection;
    const bool banked =
        picture.step.request.space == Space::Shared || picture.context.input.hideAnswer;
    for (int index = 0; index < stack.count; ++index)
        picture.canvas.fill(stack.row(index), picture.theme.inset, stack.radius());
    paintColumnGaps(picture, stack, banked ? picture.model.columns : kSectorsPerLine);

    for (int index = 0; index < stack.count; ++index) {
        const Row& row = rows[index];
        const QRectF rect = stack.row(index);
        if (picture.progress.reached(row.pass))
            paintMovedSectors(picture, row, rect, stack.radius());
        if (isActive(picture, row))
            picture.canvas.frame(rect, picture.hue(picture.progress.activePass), stack.radius(),
                                 1.6);
        if (row.bytes.bytes > 0 && selection.memory == row.bytes)
            picture.context.highlight(rect, stack.radius());
        if (picture.context.input.hideAnswer)
            continue;
        HitRegion region{
            rect | picture.layout.fateBeside(rect), HitRegion::Kind::Line, {.lanes = row.lanes}};
        if (row.bytes.bytes > 0)
            region.selection.memory = row.bytes;
        if (row.line >= 0)
            region.request = picture.step.outcome.lines[row.line].l1.fetchedBy;
        picture.context.addRegion(std::move(region));
    }
    paintRowLabels(picture, rows, stack);
}

/// A ring around each stack of words that one bank has to give one after another.
void paintConflicts(const Picture& picture) {
    const std::vector<Row>& rows = picture.model.rows;
    const RowStack& stack = picture.layout.rows;
    for (int first = 0, last = 0; first < stack.count; first = last + 1) {
        for (last = first; last + 1 < stack.count && rows[last + 1].fate == Fate::Conflict;)
            ++last;
        if (last == first)
            continue;
        for (const Word& word : rows[last].words) {
            QRectF column = stack.word(last, word);
            column.setTop(stack.row(first).top());
            column.setBottom(stack.row(last).bottom());
            const QColor colour =
                picture.theme.tint(picture.theme.conflict, picture.foundShare(word.lanes));
            if (picture.foundShare(word.lanes) > 0)
                picture.canvas.frame(column.adjusted(-2, -1.5, 2, 1.5), colour, 5, 1.4);
        }
    }
}

} // namespace

void paintFirstCard(const Picture& picture) {
    const Layout& layout = picture.layout;
    if (picture.model.bypassed) {
        picture.canvas.fill(layout.firstCard, picture.theme.surface, 10);
        picture.canvas.dashedFrame(layout.firstCard, picture.theme.faint, 10);
    } else {
        picture.canvas.card(layout.firstCard);
    }
    picture.paintTitle(layout.firstCard, picture.model.title, picture.model.subtitle,
                       layout.header | layout.rows.rect);
    paintRows(picture, picture.model.rows, layout.rows);
    paintFates(picture);
    paintFigures(picture);
    if (picture.step.request.space == Space::Shared)
        paintConflicts(picture);
    if (picture.progress.toL2 > 0)
        paintVictims(picture, layout.l1Victims, picture.model.l1Victims);
}

void paintSharedLayoutCard(const Picture& picture) {
    const Layout& layout = picture.layout;
    picture.canvas.card(layout.secondCard);
    picture.paintTitle(layout.secondCard, "Map", "by address", layout.lower.rect);
    paintRows(picture, picture.model.layoutRows, layout.lower);
    paintWords(picture, picture.model.layoutRows, layout.lower);
    if (layout.l2Note.height() > 0) {
        picture.canvas.label(layout.l2Note.translated(0, 2),
                             "The same words where they lie. L2 and DRAM take no part.",
                             type::kSmall, picture.theme.muted);
    }
}

void paintHeader(const Picture& picture) {
    const Model& model = picture.model;
    const Theme& theme = picture.theme;
    const QRectF header = picture.layout.header;
    std::vector<int> litBy(model.columns, -1);
    for (const Row& row : model.rows) {
        for (const Word& word : row.words) {
            const bool lit =
                picture.isSelected(word) || (word.pass == picture.progress.activePass &&
                                             picture.progress.ofPass(word.pass) > 0.25);
            for (int column = word.column; lit && column < word.to * model.columns - 1e-6; ++column)
                litBy[column] = word.pass;
        }
    }
    const double titleEnd =
        picture.layout.firstCard.left() + kCardPadding + widthOf(model.title, type::kTitle);
    if (header.top() > picture.layout.firstCard.top() + 26 ||
        titleEnd + 4 + widthOf(model.columnsName, type::kSmall) <
            picture.layout.labelBeside(header).right())
        picture.canvas.label(picture.layout.labelBeside(header), model.columnsName, type::kSmall,
                             theme.muted, Qt::AlignRight);
    const double pitch = header.width() / model.columns;
    // Rather than shrink, the numbers leave every other column out.
    const int every = pitch >= 15 ? 1 : 2;
    const TypeStyle number{pitch * every >= 17 ? 10 : 9, QFont::Medium};
    for (int column = 0; column < model.columns; ++column) {
        const QRectF cell(header.left() + column * pitch, header.top(), pitch, header.height());
        const QColor hue = picture.hue(std::max(0, litBy[column]));
        picture.canvas.fill(cell.adjusted(0.7, 0, -0.7, 0),
                            litBy[column] >= 0 ? theme.tint(hue, 0.25) : theme.inset, 3);
        if (!picture.context.input.hideAnswer)
            picture.context.addRegion(
                {cell, HitRegion::Kind::Bank, {.bank = column}, {}, model.columnsName});
    }
    for (int column = 0; column < model.columns; column += every) {
        const double middle = header.left() + (column + 0.5) * pitch;
        picture.canvas.fittedLabel(
            {middle - pitch * every / 2, header.top(), pitch * every, header.height()},
            QString::number(column), number, litBy[column] >= 0 ? theme.text : theme.muted);
    }
}

void paintWords(const Picture& picture, const std::vector<Row>& rows, const RowStack& stack) {
    const Theme& theme = picture.theme;
    std::vector<QRectF> selected;
    for (int index = 0; index < stack.count; ++index) {
        for (const Word& word : rows[index].words) {
            const QRectF cell = stack.word(index, word);
            picture.context.addRegion(
                {cell, HitRegion::Kind::Word, {.lanes = word.lanes, .memory = word.bytes}});
            const double found = within(picture.foundShare(word.lanes), 0.7, 1);
            if (found <= 0)
                continue;
            const QColor hue = picture.hue(word.pass);
            const bool served = picture.progress.reached(word.pass);
            picture.canvas.fill(cell, served ? hue : mix(theme.inset, theme.tint(hue, 0.32), found),
                                cell.height() >= 9 ? 3 : 1);
            const int lanes = std::popcount(word.lanes);
            if (cell.width() >= kNarrowestNumberedWord)
                picture.canvas.fittedLabel(cell.adjusted(-0.7, 0, 0.7, 0),
                                           lanes == 1
                                               ? QString::number(std::countr_zero(word.lanes))
                                               : QString("×%1").arg(lanes),
                                           {cell.width() >= 14 ? 10 : 9, QFont::DemiBold},
                                           served ? theme.textOn(hue) : theme.text);
            if (picture.isSelected(word) && std::popcount(picture.selectedLanes) <= kWarpLanes / 2)
                selected.push_back(cell);
        }
    }
    for (const QRectF& cell : selected)
        picture.context.highlight(cell, 3);
}

} // namespace warpscope::scenes::journey
