#pragma once

#include "app/window/editor/code_view.h"

namespace warpscope {

/// The scenario's editor. It folds `//@` lines away, and keeps the cursor and the keys off them, so
/// that replacing all that is visible does not also reset the toggles.
class CodeEditor : public CodeView {
    Q_OBJECT

public:
    explicit CodeEditor(QTextDocument* document);

    void setFolded(bool folded);
    bool folded() const { return folded_; }
    int directiveCount() const { return directiveCount_; }
    /// Call it after new diagnostics: a directive that has one is shown.
    void refold();
    /// Selects it, and unfolds if it is hidden.
    void showSelection(const QTextCursor& selection);

signals:
    /// folded() or directiveCount().
    void foldingChanged();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void inputMethodEvent(QInputMethodEvent* event) override;
    void insertFromMimeData(const QMimeData* source) override;
    QMimeData* createMimeDataFromSelection() const override;

private:
    /// The first and last position in visible lines.
    std::pair<int, int> visibleSpan() const;
    bool allVisibleSelected() const;
    void keepCursorVisible();
    bool wouldJoinHiddenLine(const QKeyEvent& event);
    void replaceCode(const QString& code, bool keepLaunchShape);
    void breakLine();
    void indentLines(bool outwards);

    bool folded_ = true;
    bool typing_ = false;
    bool refolding_ = false;
    int directiveCount_ = 0;
    QTextCursor typedAt_; ///< Its line stays open, even if it becomes a directive.
};

} // namespace warpscope
