#include "app/window/session/hanging_layout.h"

#include <QFontMetricsF>
#include <QTextBlock>

#include <algorithm>

namespace warpscope {
namespace {

constexpr int kHangingColumns = 2;

void layOutHanging(QTextLayout& layout, const QString& text, double columnWidth) {
    const QTextLine first = layout.lineAt(0);
    const double left = first.x();
    const double width = first.width();
    const double pitch = layout.lineAt(1).y() - first.y();
    const auto start =
        std::find_if(text.begin(), text.end(), [](QChar each) { return !each.isSpace(); });
    const double indent = first.cursorToX(static_cast<int>(start - text.begin())) - left;
    const double hang =
        std::clamp(indent + kHangingColumns * columnWidth, 1.0, std::max(1.0, width / 2));

    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        const double shift = line.lineNumber() == 0 ? 0 : hang;
        line.setLeadingIncluded(true);
        line.setLineWidth(width - shift);
        line.setPosition({left + shift, line.lineNumber() * pitch});
    }
    layout.endLayout();
}

} // namespace

QRectF HangingLayout::blockBoundingRect(const QTextBlock& block) const {
    const QRectF plain = QPlainTextDocumentLayout::blockBoundingRect(block);
    if (plain.isEmpty())
        return plain;
    QTextLayout& layout = *block.layout();
    if (layout.lineCount() < 2 || layout.lineAt(1).x() > layout.lineAt(0).x())
        return plain;
    layOutHanging(layout, block.text(),
                  QFontMetricsF(document()->defaultFont()).horizontalAdvance(' '));
    QTextBlock(block).setLineCount(layout.lineCount());
    return QPlainTextDocumentLayout::blockBoundingRect(block);
}

} // namespace warpscope
