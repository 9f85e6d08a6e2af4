#pragma once

#include <QPlainTextDocumentLayout>

namespace warpscope {

/// Indents the rest of a wrapped line beyond its start, so that wrapped code keeps its shape.
class HangingLayout : public QPlainTextDocumentLayout {
public:
    using QPlainTextDocumentLayout::QPlainTextDocumentLayout;

    /// Qt lays a block out when its size is first asked for, and has no hook for how. So a block
    /// that it has wrapped is laid out again here.
    QRectF blockBoundingRect(const QTextBlock& block) const override;
};

} // namespace warpscope
