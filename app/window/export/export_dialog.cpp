#include "app/window/export/export_dialog.h"

#include "app/platform/output_file.h"
#include "app/window/controls/parts.h"
#include "app/window/controls/toggle_control.h"
#include "app/window/export/export_preview.h"
#include "app/window/host/host.h"
#include "views/export/exporter.h"
#include "views/export/frame_files.h"
#include "views/export/video_file.h"
#include "views/theme/qt_text.h"

#include <QButtonGroup>
#include <QMessageBox>
#include <QProgressBar>
#include <QScreen>
#include <QSettings>

namespace warpscope {
namespace {

constexpr int kExportOptionsWidth = 320;
constexpr const char* kExportFolderKey = "export/folder";

struct ExportKindWords {
    const char* name;
    const char* purpose;
};

/// In the order of ExportKind.
constexpr std::array<ExportKindWords, 5> kExportKindWords{{
    {"Diagram", "One picture, for a slide or a paper."},
    {"Animation", "A range of requests, stage by stage."},
    {"Web page", "A player for a course page. Students need install nothing."},
    {"Worksheet", "Two files: the figure with its answer hidden, and the solution."},
    {"Data", "The figures, for a spreadsheet or a script."},
}};

const QList<ToggleChoice> kWorksheetSides{{"Question", "question"}, {"Solution", "solution"}};

} // namespace

ExportDialog::ExportDialog(Workspace& workspace, QWidget* parent)
    : ExportDialog(subjectOf(workspace), parent) {}

ExportDialog::ExportDialog(ExportSubject subject, QWidget* parent)
    : QDialog(parent), subject_(std::move(subject)), form_(new ExportForm(subject_)),
      preview_(new ExportPreview),
      worksheetSide_(new ToggleControl("Preview", "Worksheet side", "Both are written.")),
      purpose_(plainLabel({}, "muted")), status_(plainLabel({}, "muted")),
      progress_(new QProgressBar), copy_(textButton("Copy")), close_(textButton("Close")),
      export_(textButton("Export…", "primary")) {
    setWindowTitle("Export");
    auto* middle = new QWidget;
    QHBoxLayout* row = rowIn(middle, {kPanelMargin, 0, 0, 0}, 0);
    preview_->setContentsMargins(0, kPanelMargin, kPanelMargin, kPanelMargin);
    row->addWidget(preview_, 1);
    row->addWidget(ruleLine(Qt::Vertical));
    row->addWidget(buildOptions());

    QVBoxLayout* column = columnIn(this);
    column->addWidget(buildKinds());
    column->addWidget(ruleLine());
    column->addWidget(middle, 1);
    column->addWidget(ruleLine());
    column->addWidget(buildFooter());
    setMinimumSize(760, 480);
    resize(QSize(1240, 800).boundedTo(screen()->availableSize() * 0.9));

    refreshDelay_.setSingleShot(true);
    connect(&refreshDelay_, &QTimer::timeout, this, &ExportDialog::refreshPreview);
    connect(form_, &ExportForm::changed, &refreshDelay_, qOverload<>(&QTimer::start));
    connect(&job_, &ExportJob::progressed, progress_, &QProgressBar::setValue);
    connect(&job_, &ExportJob::ended, this, [this](bool succeeded, const QString& message) {
        setBusy(false);
        say(message, !succeeded);
        emit exportEnded(succeeded, message);
    });

    if (!form_->offers(ExportKind::Diagram) && !form_->offers(ExportKind::Data)) {
        preview_->showProblem("There is nothing to export until the code has run.");
        for (QWidget* idle : std::initializer_list<QWidget*>{form_, worksheetSide_, copy_, export_})
            idle->hide();
        return;
    }
    form_->setKind(form_->offers(ExportKind::Diagram) ? ExportKind::Diagram : ExportKind::Data);
    refreshPreview();
    form_->setFocus();
}

QWidget* ExportDialog::buildKinds() {
    kinds_ = frameWithRole("segments");
    QHBoxLayout* segments = rowIn(kinds_, {2, 2, 2, 2}, 0);
    auto* group = new QButtonGroup(this);
    for (int kind = 0; kind < static_cast<int>(kExportKindWords.size()); ++kind) {
        if (!form_->offers(static_cast<ExportKind>(kind)))
            continue;
        QPushButton* button = textButton(kExportKindWords[kind].name);
        button->setAutoDefault(false);
        button->setCheckable(true);
        button->setChecked(group->buttons().isEmpty());
        group->addButton(button, kind);
        segments->addWidget(button);
    }
    connect(group, &QButtonGroup::idClicked, this,
            [this](int kind) { form_->setKind(static_cast<ExportKind>(kind)); });

    auto* header = new QWidget;
    QHBoxLayout* row = rowIn(header, {kPanelMargin, 12, kPanelMargin, 12}, kPanelMargin);
    row->addWidget(plainLabel("Export", "title"));
    row->addWidget(kinds_);
    purpose_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(purpose_, 1);
    return header;
}

QWidget* ExportDialog::buildOptions() {
    auto* options = new QWidget;
    QVBoxLayout* column =
        columnIn(options, {kPanelMargin, kPanelMargin, kPanelMargin, kPanelMargin}, kPanelMargin);
    column->addWidget(form_);
    column->addWidget(worksheetSide_, 0, Qt::AlignLeft);
    column->addStretch();
    connect(worksheetSide_, &ToggleControl::chosen, this, [this](const QString& side) {
        showSolution_ = side == kWorksheetSides[1].value;
        refreshPreview();
    });
    QScrollArea* area = scrollingColumn(options);
    area->setFixedWidth(kExportOptionsWidth);
    return area;
}

QWidget* ExportDialog::buildFooter() {
    nameWidget(*status_, "Export status");
    nameWidget(*progress_, "Export progress");
    status_->setWordWrap(true);
    progress_->hide();
    copy_->setToolTip("Copy to the clipboard, as an image and as SVG");
    copy_->setShortcut(QKeySequence::Copy);
    export_->setDefault(true);
    connect(copy_, &QPushButton::clicked, this, &ExportDialog::copy);
    connect(close_, &QPushButton::clicked, this, &ExportDialog::reject);
    connect(export_, &QPushButton::clicked, this, &ExportDialog::askForFile);

    auto* footer = new QWidget;
    QHBoxLayout* row = rowIn(footer, {kPanelMargin, 12, kPanelMargin, 12});
    row->addWidget(status_, 1);
    row->addWidget(progress_, 1);
    for (QPushButton* button : {close_, copy_, export_}) {
        button->setAutoDefault(button == export_);
        button->setMinimumWidth(88);
        row->addWidget(button);
    }
    return footer;
}

void ExportDialog::refreshPreview() {
    refreshDelay_.stop();
    const ExportChoice choice = form_->choice();
    purpose_->setText(kExportKindWords[static_cast<int>(choice.kind)].purpose);
    worksheetSide_->present(kWorksheetSides, kWorksheetSides[showSolution_].value, {});
    worksheetSide_->setVisible(choice.kind == ExportKind::Worksheet);
    copy_->setVisible(choice.kind == ExportKind::Diagram || choice.kind == ExportKind::Worksheet);
    bool possible = true;
    try {
        if (choice.kind == ExportKind::Data)
            preview_->showText(qtText(subject_.data[choice.item].text()));
        say(choice.kind == ExportKind::Data ? QString() : previewPicture(choice));
    } catch (const ExportError& error) {
        preview_->showProblem(capitalised(qtText(error.what())) + ".");
        say({});
        possible = false;
    }
    copy_->setEnabled(possible);
    export_->setEnabled(possible);
}

QString ExportDialog::previewPicture(const ExportChoice& choice) {
    ExportOptions options = choice.options;
    options.hideAnswer = choice.kind == ExportKind::Worksheet && !showSolution_;
    if (const auto why = isVideo(options.format) ? whyNoVideo() : std::nullopt)
        throw ExportError(*why);
    return preview_->showDrawing(subject_.pictures[choice.item].draw(choice.range), options);
}

void ExportDialog::askForFile() {
    const ExportChoice choice = form_->choice();
    const bool table = choice.kind == ExportKind::Data;
    const QString extension =
        table ? subject_.data[choice.item].extension : extensionOf(choice.options.format);
    const QString label =
        table ? subject_.data[choice.item].label : subject_.pictures[choice.item].label;
    const QString stem = subject_.fileStem + '-' + label.section(' ', 0, 0).toLower();

    host::askWhereToExport(this,
                           {"Export", QSettings().value(kExportFolderKey).toString(),
                            QString("%1 (*.%2)").arg(extension.toUpper(), extension),
                            stem + '.' + extension},
                           [this](const QString& chosen) {
                               const std::filesystem::path path = stdPath(chosen);
                               QSettings().setValue(kExportFolderKey, qtPath(path.parent_path()));
                               exportUnlessItReplaces(path);
                           });
}

/// The file dialog has asked only about the name that was typed.
void ExportDialog::exportUnlessItReplaces(const std::filesystem::path& path) {
    const ExportChoice choice = form_->choice();
    std::filesystem::path other;
    if (choice.kind == ExportKind::Worksheet)
        other = solutionPath(path);
    else if (choice.options.format == ExportFormat::PngFrames)
        other = framePath(path, 1);
    std::error_code ignored;
    if (!std::filesystem::exists(other, ignored)) {
        exportTo(path);
        return;
    }
    auto* question = new QMessageBox(QMessageBox::Question, "Export",
                                     qtPath(other.filename()) + " exists too. Replace it?",
                                     QMessageBox::Yes | QMessageBox::No, this);
    question->setTextFormat(Qt::PlainText);
    host::showModal(question, [this, path](int answer) {
        if (answer == QMessageBox::Yes)
            exportTo(path);
    });
}

void ExportDialog::exportTo(const std::filesystem::path& path) {
    if (job_.running())
        return;
    refreshDelay_.stop();
    const ExportChoice choice = form_->choice();
    setBusy(true);
    say("Writing " + qtPath(path.filename()) + "…");
    if (choice.kind == ExportKind::Data) {
        const DataExport& table = subject_.data[choice.item];
        if (table.traceOf) {
            job_.start(TraceExportTask{*table.traceOf, path});
            return;
        }
        job_.writeAtOnce([&] {
            writeOutputFile(path, table.text());
            return WrittenFiles{path};
        });
        return;
    }
    const PictureExport& picture = subject_.pictures[choice.item];
    if (picture.stepped)
        job_.start(PictureExportTask{*picture.stepped, choice.range, choice.options,
                                     choice.kind == ExportKind::Worksheet, path});
    else
        job_.writeAtOnce(
            [&] { return exportDrawing(*picture.draw(choice.range), path, choice.options); });
}

void ExportDialog::copy() {
    ExportChoice choice = form_->choice();
    choice.options.hideAnswer = choice.kind == ExportKind::Worksheet && !showSolution_;
    try {
        copyToClipboard(*subject_.pictures[choice.item].draw(choice.range), choice.options);
        say(host::kIsBrowser ? "Copied, as an image" : "Copied, as an image and as SVG");
    } catch (const ExportError& error) {
        say(capitalised(qtText(error.what())), true);
    }
}

void ExportDialog::reject() {
    if (job_.running())
        job_.cancel();
    else
        QDialog::reject();
}

void ExportDialog::setBusy(bool busy) {
    preview_->pause();
    for (QWidget* part :
         std::initializer_list<QWidget*>{kinds_, form_, worksheetSide_, copy_, export_})
        part->setEnabled(!busy);
    close_->setText(busy ? "Cancel" : "Close");
    progress_->setValue(0);
    progress_->setVisible(busy);
}

void ExportDialog::say(const QString& message, bool trouble) {
    status_->setText(message);
    const QColor colour = Theme::of(subject_.dark ? ThemeKind::Dark : ThemeKind::Light).error;
    status_->setStyleSheet(trouble ? "color: " + colour.name() : QString());
}

} // namespace warpscope
