#pragma once

#include "views/theme/theme.h"

#include <QSyntaxHighlighter>

namespace warpscope {

/// Colours CUDA C and PTX line by line. It needs no parse, so it works on broken text too.
class Highlighter : public QSyntaxHighlighter {
    Q_OBJECT

public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

    void setTheme(const Theme& theme);

protected:
    void highlightBlock(const QString& text) override;

private:
    /// Returns the position after the comment, or the line's end if it goes on.
    qsizetype colourComment(const QString& text, qsizetype start, qsizetype searchFrom);

    const Theme* theme_ = &Theme::of(ThemeKind::Light);
};

} // namespace warpscope
