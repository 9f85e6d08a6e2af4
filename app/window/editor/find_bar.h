#pragma once

#include "app/tasks/navigation.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace warpscope {

class CodeEditor;

/// Finds text in the editor as it is typed, folded lines included.
class FindBar : public QWidget {
    Q_OBJECT

public:
    explicit FindBar(CodeEditor& editor);

    /// Starts from the editor's selection.
    void open();
    void findNext(Direction direction);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void dismiss();
    void markMatches();

    CodeEditor& editor_;
    QLineEdit* field_;
    QLabel* count_;
};

} // namespace warpscope
