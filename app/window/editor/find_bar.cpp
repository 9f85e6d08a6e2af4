#include "app/window/editor/find_bar.h"

#include "app/window/controls/parts.h"
#include "app/window/editor/code_editor.h"
#include "model/base/characters.h"

#include <QLineEdit>

namespace warpscope {
namespace {

constexpr qsizetype kMostMarkedMatches = 999;

} // namespace

FindBar::FindBar(CodeEditor& editor)
    : editor_(editor), field_(new QLineEdit), count_(plainLabel({}, "muted")) {
    nameWidget(*field_, tr("Find"));
    field_->setPlaceholderText(tr("Find"));
    QToolButton* previous = iconButton("up", tr("Previous match"));
    QToolButton* next = iconButton("down", tr("Next match"));
    QToolButton* close = iconButton("close", tr("Close the search"));
    QHBoxLayout* row = rowIn(this, {kPanelMargin, 0, kControlGap, kControlGap}, 2);
    row->addWidget(field_, 1);
    row->addSpacing(4);
    for (QWidget* widget : std::initializer_list<QWidget*>{count_, previous, next, close})
        row->addWidget(widget);
    hide();

    connect(previous, &QToolButton::clicked, this, [this] { findNext(Direction::Back); });
    connect(next, &QToolButton::clicked, this, [this] { findNext(Direction::Forward); });
    connect(close, &QToolButton::clicked, this, &FindBar::dismiss);
    connect(&editor, &QPlainTextEdit::textChanged, this, &FindBar::markMatches);
    connect(field_, &QLineEdit::textEdited, this, [this] {
        QTextCursor start = editor_.textCursor();
        start.setPosition(start.selectionStart());
        editor_.setTextCursor(start);
        findNext(Direction::Forward);
    });
}

void FindBar::open() {
    const QString selected = editor_.textCursor().selectedText();
    if (!selected.isEmpty() && !selected.contains(QChar::ParagraphSeparator))
        field_->setText(selected);
    show();
    field_->selectAll();
    field_->setFocus();
    markMatches();
}

void FindBar::findNext(Direction direction) {
    const QTextDocument& document = *editor_.document();
    const bool back = direction == Direction::Back;
    const auto flags = back ? QTextDocument::FindBackward : QTextDocument::FindFlags();
    QTextCursor match = document.find(field_->text(), editor_.textCursor(), flags);
    if (match.isNull())
        match = document.find(field_->text(), back ? document.characterCount() - 1 : 0, flags);
    if (!match.isNull())
        editor_.showSelection(match);
    markMatches();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        dismiss();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        findNext(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Back
                                                                : Direction::Forward);
    else
        QWidget::keyPressEvent(event);
}

void FindBar::dismiss() {
    hide();
    editor_.setMatches({});
    editor_.setFocus();
}

void FindBar::markMatches() {
    if (isHidden())
        return;
    QList<QTextCursor> matches;
    const QTextDocument& document = *editor_.document();
    for (QTextCursor match = document.find(field_->text());
         !match.isNull() && matches.size() < kMostMarkedMatches;
         match = document.find(field_->text(), match))
        matches << match;
    const QString more = matches.size() == kMostMarkedMatches ? "+" : "";
    const qsizetype place = matches.indexOf(editor_.textCursor()) + 1;
    count_->setText(field_->text().isEmpty()
                        ? QString()
                        : QString("%1/%2").arg(place).arg(matches.size()) + more);
    setStyleFlag(*field_, "invalid", matches.isEmpty() && !field_->text().isEmpty());
    editor_.setMatches(std::move(matches));
}

} // namespace warpscope
