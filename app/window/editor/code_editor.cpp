#include "app/window/editor/code_editor.h"

#include "app/window/session/toggle_effects.h"
#include "model/scenario/directive_edits.h"
#include "model/scenario/directives.h"
#include "views/theme/qt_text.h"

#include <QAbstractTextDocumentLayout>
#include <QMimeData>
#include <QScopedValueRollback>
#include <QTextDocumentFragment>

namespace warpscope {
namespace {

constexpr int kIndentSpaces = 4;

bool holdsDirective(const QTextBlock& block) {
    return block.text().contains(u"//@") && source::isDirectiveLine(block.text().toStdString());
}

int indentOf(const QString& line) {
    return static_cast<int>(
        std::find_if(line.begin(), line.end(), [](QChar c) { return !c.isSpace(); }) -
        line.begin());
}

int endOfBlock(const QTextBlock& block) {
    return block.position() + block.length() - 1;
}

} // namespace

CodeEditor::CodeEditor(QTextDocument* document) : CodeView(document) {
    connect(this, &QPlainTextEdit::textChanged, this, [this] {
        typedAt_ = typing_ ? textCursor() : QTextCursor();
        refold();
    });
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &CodeEditor::keepCursorVisible);
    connect(this, &QPlainTextEdit::selectionChanged, this, &CodeEditor::keepCursorVisible);
}

void CodeEditor::setFolded(bool folded) {
    if (std::exchange(folded_, folded) == folded)
        return;
    typedAt_ = {};
    refold();
    emit foldingChanged();
}

void CodeEditor::refold() {
    if (refolding_)
        return;
    const QScopedValueRollback busy(refolding_, true);
    int directives = 0;
    bool anyVisible = false;
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        const bool directive = holdsDirective(block);
        const bool last = !block.next().isValid();
        const bool emptyTail = last && block.length() == 1 && holdsDirective(block.previous());
        const bool wanted = !folded_ || !(directive || emptyTail) || hasDiagnostic(block) ||
                            typedAt_.block() == block || (last && !anyVisible);
        directives += directive ? 1 : 0;
        anyVisible = anyVisible || wanted;
        if (block.isVisible() != wanted) {
            block.setVisible(wanted);
            block.setLineCount(wanted ? 1 : 0);
            emit document()->documentLayout()->documentSizeChanged(document()->size());
            viewport()->update();
        }
    }
    if (std::exchange(directiveCount_, directives) != directives)
        emit foldingChanged();
    // The cursor is only where it belongs once the edit, or the undo, has ended.
    QMetaObject::invokeMethod(this, &CodeEditor::keepCursorVisible, Qt::QueuedConnection);
}

void CodeEditor::showSelection(const QTextCursor& selection) {
    if (!selection.block().isVisible())
        setFolded(false);
    setTextCursor(selection);
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    keepCursorVisible();
    const bool history = event->matches(QKeySequence::Undo) || event->matches(QKeySequence::Redo);
    const QScopedValueRollback typing(typing_, !history);
    const int key = event->key();
    const bool shortcut = (event->modifiers() & (Qt::ControlModifier | Qt::MetaModifier)) != 0;
    const bool erases = key == Qt::Key_Backspace || key == Qt::Key_Delete;
    const bool types = !shortcut && !event->text().isEmpty() && event->text().front().isPrint();
    if ((erases || types) && allVisibleSelected())
        replaceCode(types ? event->text() : QString(), true);
    else if (erases && wouldJoinHiddenLine(*event))
        event->accept();
    else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && !shortcut)
        breakLine();
    else if ((key == Qt::Key_Tab || key == Qt::Key_Backtab) && !shortcut)
        indentLines(key == Qt::Key_Backtab);
    else
        CodeView::keyPressEvent(event);
}

/// In a browser, every letter and every paste arrives in this way.
void CodeEditor::inputMethodEvent(QInputMethodEvent* event) {
    const QString& text = event->commitString();
    const bool composing = !event->preeditString().isEmpty() || event->replacementLength() > 0 ||
                           !textCursor().block().layout()->preeditAreaText().isEmpty();
    if (composing || text.isEmpty()) {
        const QScopedValueRollback typing(typing_, true);
        CodeView::inputMethodEvent(event);
    } else if (text.size() == 1 && text.front().isPrint()) {
        QKeyEvent press(QEvent::KeyPress, Qt::Key_unknown, Qt::NoModifier, text);
        keyPressEvent(&press);
    } else {
        QMimeData pasted;
        pasted.setText(text);
        insertFromMimeData(&pasted);
    }
}

void CodeEditor::insertFromMimeData(const QMimeData* source) {
    if (allVisibleSelected() && source->hasText())
        replaceCode(source->text(), false);
    else
        CodeView::insertFromMimeData(source);
}

QMimeData* CodeEditor::createMimeDataFromSelection() const {
    QMimeData* copy = new QMimeData;
    copy->setText(allVisibleSelected() ? toPlainText() : textCursor().selection().toPlainText());
    return copy;
}

std::pair<int, int> CodeEditor::visibleSpan() const {
    QTextBlock first = document()->firstBlock();
    while (!first.isVisible() && first.next().isValid())
        first = first.next();
    QTextBlock last = document()->lastBlock();
    while (!last.isVisible() && last != first)
        last = last.previous();
    return {first.position(), endOfBlock(last)};
}

bool CodeEditor::allVisibleSelected() const {
    const auto [first, last] = visibleSpan();
    const QTextCursor cursor = textCursor();
    return folded_ && directiveCount_ > 0 && cursor.hasSelection() &&
           cursor.selectionStart() <= first && cursor.selectionEnd() >= last;
}

void CodeEditor::keepCursorVisible() {
    const auto nearestVisible = [this](int position) {
        QTextBlock block = document()->findBlock(position);
        if (block.isVisible())
            return position;
        while (block.isValid() && !block.isVisible())
            block = block.previous();
        return block.isValid() ? endOfBlock(block) : visibleSpan().first;
    };
    QTextCursor cursor = textCursor();
    const int anchor = nearestVisible(cursor.anchor());
    const int position = nearestVisible(cursor.position());
    if (anchor == cursor.anchor() && position == cursor.position())
        return;
    cursor.setPosition(anchor);
    cursor.setPosition(position, QTextCursor::KeepAnchor);
    setTextCursor(cursor);
}

bool CodeEditor::wouldJoinHiddenLine(const QKeyEvent& event) {
    const QTextCursor cursor = textCursor();
    const bool back = event.key() == Qt::Key_Backspace;
    const QTextBlock other = back ? cursor.block().previous() : cursor.block().next();
    if (cursor.hasSelection() || !(back ? cursor.atBlockStart() : cursor.atBlockEnd()) ||
        !other.isValid() || other.isVisible())
        return false;
    const auto [first, last] = visibleSpan();
    if (cursor.position() != (back ? first : last))
        setFolded(false);
    return true;
}

void CodeEditor::replaceCode(const QString& code, bool keepLaunchShape) {
    const std::string old = toPlainText().toStdString();
    const QString plain = QString(code).replace("\r\n", "\n");
    std::string text = plain.toStdString();
    std::vector<const char*> kept(kSettingNames.begin(), kSettingNames.end());
    if (keepLaunchShape)
        kept.insert(kept.end(), {"grid", "block"});
    if (text.empty())
        text.assign(1, '\n');
    for (const char* name : kept) {
        if (const auto value = directiveValue(old, name); value && !directiveValue(text, name))
            text = withDirective(text, name, *value);
    }
    const QScopedValueRollback notTyping(typing_, false);
    QTextCursor cursor(document());
    cursor.select(QTextCursor::Document);
    cursor.insertText(qtText(text));
    cursor.setPosition(static_cast<int>(plain.size()));
    setTextCursor(cursor);
}

void CodeEditor::breakLine() {
    QTextCursor cursor = textCursor();
    const QString before = cursor.block().text().left(cursor.positionInBlock());
    const bool opens = before.trimmed().endsWith('{');
    cursor.insertText("\n" + before.left(indentOf(before)) +
                      QString(opens ? kIndentSpaces : 0, ' '));
    setTextCursor(cursor);
}

void CodeEditor::indentLines(bool outwards) {
    QTextCursor cursor = textCursor();
    if (!outwards && !cursor.hasSelection()) {
        cursor.insertText(QString(kIndentSpaces - cursor.positionInBlock() % kIndentSpaces, ' '));
        return;
    }
    const int lastPosition = std::max(cursor.selectionStart(), cursor.selectionEnd() - 1);
    const QTextBlock end = document()->findBlock(lastPosition).next();
    cursor.beginEditBlock();
    for (QTextBlock block = document()->findBlock(cursor.selectionStart()); block != end;
         block = block.next()) {
        QTextCursor line(block);
        const int removed = outwards ? std::min(indentOf(block.text()), kIndentSpaces) : 0;
        line.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor, removed);
        line.insertText(QString(outwards ? 0 : kIndentSpaces, ' '));
    }
    cursor.endEditBlock();
}

} // namespace warpscope
