#pragma once

#include "views/export/frame_plan.h"
#include "views/export/sheet.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QSlider;
class QStackedLayout;
class QToolButton;

namespace warpscope {

/// Shows what an export will hold, painted by the code that writes it.
class ExportPreview : public QWidget {
    Q_OBJECT

public:
    ExportPreview();

    /// Returns its size and length in words. Throws ExportError.
    QString showDrawing(std::unique_ptr<Drawing> drawing, const ExportOptions& options);
    void showText(const QString& text);
    void showProblem(const QString& message);
    void pause();

private:
    class Stage;

    void clear();
    void setPlaying(bool playing);
    void showFrame(int frame);
    QString summary() const;

    std::unique_ptr<Drawing> drawing_;
    std::unique_ptr<Sheet> sheet_;
    FramePlan plan_;
    QTimer clock_;
    Stage* stage_;
    QPlainTextEdit* text_;
    QLabel* problem_;
    QStackedLayout* pages_;
    QWidget* transport_;
    QToolButton* play_;
    QSlider* position_;
};

} // namespace warpscope
