#pragma once

#include "model/base/diagnostic.h"
#include "views/scenes/selection.h"
#include "views/theme/theme.h"

#include <QPlainTextEdit>
#include <QTextBlock>

namespace warpscope {

class Canvas;
class Highlighter;

struct AccessMark {
    SourceRange range;
    std::vector<SiteRef> sites; ///< One place may be loaded and stored, and in several launches.
    double cost = 1;            ///< Of the worst of them.
    QString note;               ///< Markup.
};

/// Highlighted code with line numbers, underlined diagnostics and a cost badge for each access.
class CodeView : public QPlainTextEdit {
    Q_OBJECT

public:
    /// Without a document it has one of its own.
    explicit CodeView(QTextDocument* document = nullptr);

    void setTheme(const Theme& theme);
    void setFontPixels(int pixels);
    /// Both kinds of mark follow the text through later edits.
    void setAccesses(const std::vector<AccessMark>& accesses);
    /// A bar under the number of each line that only some lanes run.
    void setActiveLanes(const std::map<int, double>& shareByLine);
    void setDiagnostics(const Diagnostics& diagnostics);
    /// The access of the request in view. `scrollTo` brings it into sight.
    void setCurrentSite(std::optional<SiteRef> site, bool scrollTo);
    /// The access that the pointer is on, here or in a view.
    void setPointedSite(std::optional<SiteRef> site);
    void setCostsHidden(bool hidden);
    void setMatches(QList<QTextCursor> matches);

    /// A range without an end takes the rest of its line.
    QTextCursor cursorOver(const SourceRange& range) const;
    void scrollToBlock(const QTextBlock& block);
    /// The width at which lines of this many characters are in sight.
    int widthForColumns(int columns) const;
    /// The accesses that start on a line.
    std::vector<SiteRef> sitesOn(const QTextBlock& block) const;

    struct Badge {
        QRect rect; ///< In this widget.
        const AccessMark* access;
    };
    /// Those in sight. Where a line has no room for all, the worst stand for the others.
    std::vector<Badge> badges() const;

signals:
    void accessClicked(const std::vector<warpscope::SiteRef>& sites);
    /// Empty when the pointer leaves it.
    void accessHovered(std::optional<warpscope::SiteRef> site);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

    bool hasDiagnostic(const QTextBlock& block) const;

private:
    template <typename Mark>
    struct Anchored {
        QTextCursor cursor;
        Mark mark;
    };
    struct Row {
        QTextBlock block;
        QRect rect; ///< In this widget, from edge to edge.
    };

    QTextCursor placeOf(std::optional<SiteRef> site) const;
    std::vector<Row> rowsInSight() const;
    std::vector<Badge> badgesOf(const Row& row) const;
    const AccessMark* accessAt(QPoint point) const;
    std::optional<int> positionAt(QPoint point) const;
    void showTipAt(QPoint point);
    std::optional<double> activeLanesOn(const QTextBlock& block) const;
    int badgeWidth() const;
    void updateMargins();
    void updateSelections();
    void paintMargins();
    void paintLineNumber(Canvas& canvas, const Row& row) const;

    Highlighter* highlighter_;
    QWidget* overlay_;
    const Theme* theme_ = &Theme::of(ThemeKind::Light);
    std::vector<Anchored<AccessMark>> accesses_;
    std::vector<Anchored<Diagnostic>> diagnostics_;
    std::vector<Anchored<double>> activeLanes_;
    QList<QTextCursor> matches_;
    QTextCursor current_;
    QTextCursor pointed_;
    bool costsHidden_ = false;
};

} // namespace warpscope
