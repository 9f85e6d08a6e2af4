#pragma once

#include "views/theme/canvas.h"

namespace warpscope {

/// Figures in rows and columns, each with an optional bar, for the screen and for exports.
struct FigureTable {
    struct Cell {
        QString text;
        QColor Theme::*colour = &Theme::text;
        std::optional<double> bar; ///< From 0 to 1.
        QColor Theme::*barColour = &Theme::accent;
        bool code = false;
    };

    struct Column {
        QString heading;
        double share = 1; ///< Of the width, against the other columns.
        Qt::Alignment alignment = Qt::AlignRight;
    };

    std::vector<Column> columns;
    std::vector<std::vector<Cell>> rows;
    std::optional<std::size_t> marked;

    double height() const;
    /// `y` counts from the table's top.
    std::optional<std::size_t> rowAt(double y) const;
    void paint(Canvas& canvas, const QRectF& area, std::optional<std::size_t> pointedAt = {}) const;
    /// A line per row, for screen readers.
    QString description() const;
};

} // namespace warpscope
