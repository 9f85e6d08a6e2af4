#include "app/window/editor/code_view.h"

#include "app/window/editor/highlighter.h"
#include "model/base/wording.h"
#include "model/explain/explanation.h"
#include "views/theme/canvas.h"
#include "views/theme/qt_text.h"

#include <QScrollBar>
#include <QToolTip>

namespace warpscope {
namespace {

constexpr int kBadgeGap = 4;
constexpr int kEdgeGap = 8;

QTextEdit::ExtraSelection washed(const QTextCursor& cursor, const QColor& colour) {
    QTextEdit::ExtraSelection selection{cursor, {}};
    selection.format.setBackground(colour);
    return selection;
}

/// Columns count bytes of UTF-8.
int positionOfColumn(const QTextBlock& block, int column) {
    const QByteArray before = block.text().toUtf8().left(std::max(column - 1, 0));
    return block.position() + static_cast<int>(QString::fromUtf8(before).size());
}

bool covers(const QTextCursor& cursor, int position) {
    return position >= cursor.selectionStart() && position <= cursor.selectionEnd();
}

bool startsIn(const QTextCursor& cursor, const QTextBlock& block) {
    return !cursor.isNull() && block.contains(cursor.selectionStart());
}

QColor colourOfSeverity(const Theme& theme, Severity severity) {
    return severity == Severity::Error ? theme.error : theme.warning;
}

} // namespace

CodeView::CodeView(QTextDocument* document) : overlay_(new QWidget(this)) {
    if (document)
        setDocument(document);
    highlighter_ = new Highlighter(this);
    highlighter_->setDocument(this->document());
    setLineWrapMode(NoWrap);
    setMouseTracking(true);
    overlay_->setAttribute(Qt::WA_TransparentForMouseEvents);
    overlay_->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, this, [this](const QRect& rect, int scrolled) {
        // A blinking cursor changes nothing in the margins.
        if (scrolled != 0 || rect.width() >= viewport()->width())
            overlay_->update();
    });
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeView::updateMargins);
    setFontPixels(13);
}

void CodeView::setTheme(const Theme& theme) {
    theme_ = &theme;
    highlighter_->setTheme(theme);
    updateSelections();
}

void CodeView::setFontPixels(int pixels) {
    setFont(monoFont(pixels));
    document()->setDefaultFont(font());
    setTabStopDistance(4 * QFontMetricsF(font()).horizontalAdvance(' '));
    updateMargins();
}

void CodeView::setAccesses(const std::vector<AccessMark>& accesses) {
    accesses_.clear();
    current_ = pointed_ = {};
    for (const AccessMark& access : accesses)
        accesses_.push_back({cursorOver(access.range), access});
    updateSelections();
}

void CodeView::setActiveLanes(const std::map<int, double>& shareByLine) {
    activeLanes_.clear();
    for (const auto& [line, share] : shareByLine) {
        if (share < 0.995)
            activeLanes_.push_back({cursorOver({line, 1}), share});
    }
    overlay_->update();
}

std::optional<double> CodeView::activeLanesOn(const QTextBlock& block) const {
    for (const auto& [cursor, share] : activeLanes_) {
        if (startsIn(cursor, block))
            return share;
    }
    return std::nullopt;
}

void CodeView::setDiagnostics(const Diagnostics& diagnostics) {
    diagnostics_.clear();
    for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.range.line > 0 && diagnostic.file.empty() &&
            diagnostic.severity != Severity::Note)
            diagnostics_.push_back({cursorOver(diagnostic.range), diagnostic});
    }
    updateSelections();
}

QTextCursor CodeView::placeOf(std::optional<SiteRef> site) const {
    const auto found = std::find_if(accesses_.begin(), accesses_.end(), [&](const auto& access) {
        return std::count(access.mark.sites.begin(), access.mark.sites.end(), site) > 0;
    });
    return found == accesses_.end() ? QTextCursor() : found->cursor;
}

void CodeView::setPointedSite(std::optional<SiteRef> site) {
    if (const QTextCursor pointed = placeOf(site); std::exchange(pointed_, pointed) != pointed)
        updateSelections();
}

void CodeView::setCurrentSite(std::optional<SiteRef> site, bool scrollTo) {
    const QTextCursor current = placeOf(site);
    if (scrollTo && !current.isNull())
        scrollToBlock(current.block());
    if (std::exchange(current_, current) != current)
        updateSelections();
}

void CodeView::setCostsHidden(bool hidden) {
    if (std::exchange(costsHidden_, hidden) != hidden)
        updateSelections();
}

void CodeView::setMatches(QList<QTextCursor> matches) {
    matches_ = std::move(matches);
    updateSelections();
}

QTextCursor CodeView::cursorOver(const SourceRange& range) const {
    const auto blockOf = [this](int line) {
        return document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1);
    };
    QTextCursor cursor(document());
    cursor.setPosition(positionOfColumn(blockOf(range.line), range.column));
    if (range.endLine >= range.line)
        cursor.setPosition(positionOfColumn(blockOf(range.endLine), range.endColumn),
                           QTextCursor::KeepAnchor);
    if (!cursor.hasSelection() && cursor.atBlockEnd() && !cursor.atBlockStart())
        cursor.movePosition(QTextCursor::PreviousCharacter);
    if (!cursor.hasSelection())
        cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    return cursor;
}

void CodeView::scrollToBlock(const QTextBlock& block) {
    const std::vector<Row> rows = rowsInSight();
    const bool inSight = std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
        return row.block == block && row.rect.bottom() <= overlay_->height();
    });
    if (!inSight)
        verticalScrollBar()->setValue(block.firstLineNumber() -
                                      verticalScrollBar()->pageStep() / 3);
}

int CodeView::widthForColumns(int columns) const {
    const QMargins margins = viewportMargins();
    return fontMetrics().horizontalAdvance(QString(columns, '0')) + margins.left() +
           margins.right() + 2 * kEdgeGap;
}

std::vector<SiteRef> CodeView::sitesOn(const QTextBlock& block) const {
    std::vector<SiteRef> sites;
    for (const auto& [cursor, mark] : accesses_) {
        if (startsIn(cursor, block))
            sites.insert(sites.end(), mark.sites.begin(), mark.sites.end());
    }
    return sites;
}

std::vector<CodeView::Badge> CodeView::badges() const {
    std::vector<Badge> all;
    for (const Row& row : costsHidden_ ? std::vector<Row>() : rowsInSight()) {
        const std::vector<Badge> some = badgesOf(row);
        all.insert(all.end(), some.begin(), some.end());
    }
    return all;
}

bool CodeView::event(QEvent* event) {
    // Events on the margins come here, and those on the text to the viewport.
    if (event->type() == QEvent::ToolTip) {
        showTipAt(static_cast<QHelpEvent*>(event)->pos());
        return true;
    }
    if (event->type() == QEvent::MouseButtonPress) {
        if (const AccessMark* access = accessAt(static_cast<QMouseEvent*>(event)->pos())) {
            emit accessClicked(std::vector(access->sites));
            return true;
        }
    }
    return QPlainTextEdit::event(event);
}

bool CodeView::eventFilter(QObject* watched, QEvent* event) {
    if (watched != overlay_ || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintMargins();
    return true;
}

bool CodeView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave)
        emit accessHovered(std::nullopt);
    if (event->type() != QEvent::ToolTip)
        return QPlainTextEdit::viewportEvent(event);
    showTipAt(viewport()->mapToParent(static_cast<QHelpEvent*>(event)->pos()));
    return true;
}

void CodeView::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    const QRect text = viewport()->geometry();
    overlay_->setGeometry(0, 0, text.right() + 1 + viewportMargins().right(), text.bottom() + 1);
}

void CodeView::mouseReleaseEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseReleaseEvent(event);
    const AccessMark* access = accessAt(viewport()->mapToParent(event->pos()));
    if (access && event->button() == Qt::LeftButton && !textCursor().hasSelection())
        emit accessClicked(std::vector(access->sites));
}

void CodeView::mouseMoveEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseMoveEvent(event);
    const AccessMark* access = accessAt(viewport()->mapToParent(event->pos()));
    emit accessHovered(access ? std::optional(access->sites.front()) : std::nullopt);
}

bool CodeView::hasDiagnostic(const QTextBlock& block) const {
    return std::any_of(diagnostics_.begin(), diagnostics_.end(),
                       [&](const auto& diagnostic) { return startsIn(diagnostic.cursor, block); });
}

std::vector<CodeView::Row> CodeView::rowsInSight() const {
    std::vector<Row> rows;
    QTextBlock block = firstVisibleBlock();
    double top = blockBoundingGeometry(block).translated(contentOffset()).top() + viewport()->y();
    for (; block.isValid() && top < height(); block = block.next()) {
        if (!block.isVisible())
            continue;
        const double step = blockBoundingRect(block).height();
        const QTextLine last = block.layout()->lineAt(block.layout()->lineCount() - 1);
        const double textHeight = last.y() + last.height();
        rows.push_back({block, {0, qRound(top), overlay_->width(), qRound(textHeight)}});
        top += step;
    }
    return rows;
}

std::vector<CodeView::Badge> CodeView::badgesOf(const Row& row) const {
    std::vector<const AccessMark*> marks;
    for (const auto& [cursor, mark] : accesses_) {
        if (startsIn(cursor, row.block))
            marks.push_back(&mark);
    }
    const QTextLine line = row.block.layout()->lineAt(0);
    const int right = row.rect.right() - kEdgeGap + kBadgeGap;
    const int pitch = badgeWidth() + kBadgeGap;
    const int room = right - viewport()->x() -
                     qRound(line.naturalTextRect().right() + contentOffset().x()) - kEdgeGap;
    while (std::ssize(marks) > std::max(room / pitch, 1)) {
        marks.erase(
            std::min_element(marks.begin(), marks.end(), [](const auto* first, const auto* second) {
                return first->cost < second->cost;
            }));
    }
    std::vector<Badge> badges;
    int left = right - pitch * static_cast<int>(marks.size());
    for (const AccessMark* mark : marks) {
        badges.push_back(
            {{left, row.rect.top() + 1, badgeWidth(), qRound(line.height()) - 2}, mark});
        left += pitch;
    }
    return badges;
}

const AccessMark* CodeView::accessAt(QPoint point) const {
    for (const Badge& badge : badges()) {
        if (badge.rect.contains(point))
            return badge.access;
    }
    const std::optional<int> position = positionAt(point);
    const Anchored<AccessMark>* innermost = nullptr;
    for (const auto& access : accesses_) {
        if (position && covers(access.cursor, *position) &&
            (!innermost || access.cursor.selectionStart() > innermost->cursor.selectionStart()))
            innermost = &access;
    }
    return innermost ? &innermost->mark : nullptr;
}

std::optional<int> CodeView::positionAt(QPoint point) const {
    const QPoint inText = viewport()->mapFromParent(point);
    const QTextCursor cursor = cursorForPosition(inText);
    const int reach = fontMetrics().averageCharWidth();
    const bool onText = cursorRect(cursor).adjusted(-reach, 0, reach, 0).contains(inText);
    return onText ? std::optional(cursor.position()) : std::nullopt;
}

void CodeView::showTipAt(QPoint point) {
    QString tip;
    const std::optional<int> position = positionAt(point);
    for (const auto& [cursor, diagnostic] : diagnostics_) {
        if (position && covers(cursor, *position))
            tip += "<p>" + escapedText(diagnostic.messageInWindow()) + "</p>";
    }
    if (const AccessMark* access = accessAt(point); access && !costsHidden_)
        tip += access->note;
    if (const auto share =
            activeLanesOn(cursorForPosition(viewport()->mapFromParent(point)).block()))
        tip += tr("<p>In the block in view, %1 of a warp's lanes run this line.</p>")
                   .arg(qtText(formatPercent(*share)));
    QToolTip::showText(mapToGlobal(point), tip, this);
}

int CodeView::badgeWidth() const {
    return font().pixelSize() * 5 / 2;
}

void CodeView::updateMargins() {
    const auto digits = std::max<qsizetype>(QString::number(blockCount()).size(), 2);
    const int numbers = fontMetrics().horizontalAdvance(QString(digits, '0'));
    setViewportMargins(numbers + kEdgeGap + kBadgeGap, 0, badgeWidth() + kEdgeGap, 0);
}

void CodeView::updateSelections() {
    QList<QTextEdit::ExtraSelection> selections;
    if (!current_.isNull())
        selections << washed(current_, theme_->tint(theme_->accent, 0.14));
    for (const auto& [cursor, mark] : accesses_) {
        if (!costsHidden_ && verdictOf(mark.cost) != Verdict::Ideal && cursor != current_)
            selections << washed(cursor, theme_->tint(theme_->costColour(mark.cost), 0.18));
    }
    if (!pointed_.isNull())
        selections << washed(pointed_, theme_->tint(theme_->accent, 0.3));
    for (const QTextCursor& match : std::as_const(matches_))
        selections << washed(match, theme_->tint(theme_->warning, 0.35));
    for (const auto& [cursor, diagnostic] : diagnostics_) {
        QTextEdit::ExtraSelection underlined{cursor, {}};
        underlined.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        underlined.format.setUnderlineColor(colourOfSeverity(*theme_, diagnostic.severity));
        selections << underlined;
    }
    setExtraSelections(selections);
    overlay_->update();
}

void CodeView::paintMargins() {
    QPainter painter(overlay_);
    Canvas canvas(painter, *theme_);
    for (const Row& row : rowsInSight()) {
        if (startsIn(current_, row.block)) {
            QColor wash = theme_->accent;
            wash.setAlphaF(0.08F);
            canvas.fill(row.rect, wash);
            canvas.fill(QRectF(0, row.rect.top(), 3, row.rect.height()), theme_->accent);
        }
        paintLineNumber(canvas, row);
    }
    for (const Badge& badge : badges()) {
        const double cost = badge.access->cost;
        const QColor colour = theme_->costColour(cost);
        canvas.fill(badge.rect, theme_->tint(colour, 0.2), badge.rect.height() / 2.0);
        canvas.fittedLabel(badge.rect, qtText(formatFactor(cost < 10 ? cost : std::round(cost))),
                           {font().pixelSize() - 2, QFont::DemiBold}, colour);
    }
}

void CodeView::paintLineNumber(Canvas& canvas, const Row& row) const {
    QColor colour = theme_->faint;
    for (const auto& [cursor, diagnostic] : diagnostics_) {
        if (startsIn(cursor, row.block) && colour != theme_->error)
            colour = colourOfSeverity(*theme_, diagnostic.severity);
    }
    const QRectF cell(0, row.rect.top(), viewport()->x() - kBadgeGap, fontMetrics().height());
    canvas.label(
        cell, QString::number(row.block.blockNumber() + 1),
        {font().pixelSize() - 1, colour == theme_->faint ? QFont::Normal : QFont::Bold, true},
        colour, Qt::AlignRight);
    if (const auto share = activeLanesOn(row.block)) {
        const QRectF track(kEdgeGap / 2.0, cell.bottom() - 2, cell.width() - kEdgeGap / 2.0, 2);
        canvas.fill(track, theme_->border);
        canvas.fill(
            {track.topLeft(), QSizeF(std::max(1.0, track.width() * *share), track.height())},
            theme_->warning);
    }
}

} // namespace warpscope
