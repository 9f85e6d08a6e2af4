#pragma once

#include "app/window/export/export_form.h"
#include "app/window/export/export_job.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QProgressBar;
class QPushButton;

namespace warpscope {

class ExportPreview;
class ToggleControl;

/// Chooses what to export and how, beside a live preview. It stays open for the next export.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    ExportDialog(Workspace& workspace, QWidget* parent);
    ExportDialog(ExportSubject subject, QWidget* parent);

    /// What the Export button does once it has a name.
    void exportTo(const std::filesystem::path& path);
    /// Cancels a running export, and otherwise closes.
    void reject() override;

signals:
    void exportEnded(bool succeeded, const QString& message);

private:
    QWidget* buildKinds();
    QWidget* buildOptions();
    QWidget* buildFooter();
    void refreshPreview();
    QString previewPicture(const ExportChoice& choice);
    void askForFile();
    void exportUnlessItReplaces(const std::filesystem::path& path);
    void copy();
    void setBusy(bool busy);
    void say(const QString& message, bool trouble = false);

    ExportSubject subject_;
    ExportForm* form_;
    ExportPreview* preview_;
    ToggleControl* worksheetSide_;
    QWidget* kinds_ = nullptr;
    QLabel* purpose_;
    QLabel* status_;
    QProgressBar* progress_;
    QPushButton* copy_;
    QPushButton* close_;
    QPushButton* export_;
    bool showSolution_ = false;
    QTimer refreshDelay_;
    ExportJob job_;
};

} // namespace warpscope
