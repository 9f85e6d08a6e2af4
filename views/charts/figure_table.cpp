#include "views/charts/figure_table.h"

#include <algorithm>

namespace warpscope {
namespace {

constexpr double kFigureRowHeight = 26;
constexpr double kFigureHeadingHeight = 34;
constexpr double kFigureCellInset = 8;
constexpr double kFigureBarHeight = 8;
constexpr double kShortestFigureBar = 20;

std::vector<QRectF> figureColumns(const FigureTable& table, const QRectF& row) {
    double shares = 0;
    for (const FigureTable::Column& column : table.columns)
        shares += column.share;
    std::vector<QRectF> cells;
    double left = row.left();
    for (const FigureTable::Column& column : table.columns) {
        const double width = row.width() * column.share / shares;
        cells.emplace_back(left + kFigureCellInset, row.top(), width - 2 * kFigureCellInset,
                           row.height());
        left += width;
    }
    return cells;
}

/// A column of bars has its figures right-aligned in this much room at its start.
double figureRoom(const FigureTable& table, std::size_t column) {
    double room = 0;
    bool bars = false;
    for (const std::vector<FigureTable::Cell>& row : table.rows) {
        if (row.size() == table.columns.size()) {
            room = std::max(room, widthOf(row[column].text, type::kBody) + 6);
            bars = bars || row[column].bar.has_value();
        }
    }
    return bars ? room : 0;
}

void paintFigureCell(Canvas& canvas, QRectF rect, const FigureTable::Cell& cell,
                     Qt::Alignment alignment, double room) {
    const Theme& theme = canvas.theme();
    if (room > 0) {
        const QRectF track(rect.left() + room + kFigureCellInset,
                           rect.center().y() - kFigureBarHeight / 2,
                           rect.width() - room - kFigureCellInset, kFigureBarHeight);
        if (cell.bar && track.width() >= kShortestFigureBar) {
            canvas.fill(track, theme.inset, 3);
            if (*cell.bar > 0) {
                canvas.fill({track.topLeft(),
                             QSizeF(std::max(3.0, track.width() * std::min(*cell.bar, 1.0)),
                                    track.height())},
                            theme.*cell.barColour, 3);
            }
        }
        rect.setWidth(std::min(room, rect.width()));
        alignment = Qt::AlignRight;
    }
    canvas.label(rect, cell.text, cell.code ? type::kCode : type::kBody, theme.*cell.colour,
                 alignment);
}

} // namespace

double FigureTable::height() const {
    return kFigureHeadingHeight + kFigureRowHeight * static_cast<double>(rows.size());
}

std::optional<std::size_t> FigureTable::rowAt(double y) const {
    if (y < kFigureHeadingHeight || y >= height())
        return std::nullopt;
    return static_cast<std::size_t>((y - kFigureHeadingHeight) / kFigureRowHeight);
}

void FigureTable::paint(Canvas& canvas, const QRectF& area,
                        std::optional<std::size_t> pointedAt) const {
    const Theme& theme = canvas.theme();
    QRectF band(area.left(), area.top(), area.width(), kFigureHeadingHeight);
    std::vector<QRectF> cells = figureColumns(*this, band);
    std::vector<double> rooms;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        rooms.push_back(figureRoom(*this, column));
        QStringList lines = wrapped(columns[column].heading, type::kLabel, cells[column].width());
        if (lines.size() > 2)
            lines = QStringList{lines.first(), lines.mid(1).join(' ')};
        QRectF line(cells[column].left(),
                    band.bottom() - 4 - 14.0 * static_cast<double>(lines.size()),
                    cells[column].width(), 14);
        for (const QString& text : lines) {
            canvas.label(line, text, type::kLabel, theme.muted,
                         rooms[column] > 0 ? Qt::AlignLeft : columns[column].alignment);
            line.translate(0, line.height());
        }
    }
    canvas.line(band.bottomLeft(), band.bottomRight(), theme.border);

    for (std::size_t row = 0; row < rows.size(); ++row) {
        band = {band.bottomLeft(), QSizeF(area.width(), kFigureRowHeight)};
        if (row == marked)
            canvas.fill(band.adjusted(0, 1, 0, -1), theme.selection, 6);
        if (row == pointedAt)
            canvas.frame(band.adjusted(0, 1, 0, -1), theme.accent, 6);
        cells = figureColumns(*this, band);
        for (std::size_t column = 0; column < rows[row].size(); ++column) {
            // The last cell of a short row, such as a message, takes the rest of it.
            const bool spans = column + 1 == rows[row].size() && rows[row].size() < columns.size();
            paintFigureCell(canvas, spans ? cells[column].united(cells.back()) : cells[column],
                            rows[row][column], spans ? Qt::AlignLeft : columns[column].alignment,
                            spans ? 0 : rooms[column]);
        }
    }
}

QString FigureTable::description() const {
    QStringList lines;
    for (const std::vector<Cell>& row : rows) {
        QStringList cells;
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (!row[column].text.isEmpty())
                cells << (column == 0 ? row[column].text
                                      : columns[column].heading + " " + row[column].text);
        }
        lines << cells.join(", ");
    }
    return lines.join('\n');
}

} // namespace warpscope
