#include "app/window/whatif/advise_panel.h"

#include "app/platform/output_file.h"
#include "app/platform/stored_text.h"
#include "app/window/controls/parts.h"
#include "app/window/whatif/figure_table_view.h"
#include "app/window/whatif/fix_card.h"
#include "model/base/wording.h"
#include "model/report/what_if_output.h"
#include "model/scenario/sandbox.h"
#include "views/charts/roofline_chart.h"
#include "views/charts/what_if_tables.h"
#include "views/scenes/roofline_scene.h"
#include "views/theme/qt_text.h"

namespace warpscope {

class RooflineView : public QWidget {
public:
    RooflineView() {
        nameWidget(*this, "Roofline");
        setMinimumHeight(220);
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    }

    void present(std::shared_ptr<const Run> run, const Theme& theme) {
        run_ = std::move(run);
        theme_ = &theme;
        setAccessibleDescription(timeDetail(*run_));
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (!run_)
            return;
        QPainter painter(this);
        const double scale = fittingScale(size());
        painter.scale(scale, scale);
        Canvas canvas(painter, *theme_);
        scenes::paintRoofline(
            canvas, QRectF(QPointF(), QSizeF(size()) / scale).adjusted(4, 6, 0, 0), *run_);
    }

private:
    std::shared_ptr<const Run> run_;
    const Theme* theme_ = nullptr;
};

namespace {

QWidget* fixesToCome() {
    QLabel* hint = proseLabel("muted");
    hint->setText("Each fix appears here once it has been simulated and found to help.");
    hint->setAlignment(Qt::AlignCenter);
    return hint;
}

/// It changes with the text and with any file that the text reads.
std::string adviceKeyOf(const Scenario& scenario) {
    std::string key = scenario.text;
    for (const FileRead& read :
         scenario.filesRead ? scenario.filesRead->reads() : std::vector<FileRead>{}) {
        std::error_code ignored;
        const auto written = std::filesystem::last_write_time(read.file.path, ignored);
        key += "\n" + std::to_string(static_cast<std::int64_t>(written.time_since_epoch().count()));
    }
    return key;
}

} // namespace

AdvisePanel::AdvisePanel(Workspace& workspace, QWidget* parent)
    : WhatIfPanel(workspace, "Advise", parent), fixes_(scrollingColumn(fixesToCome())),
      status_(proseLabel("muted")), timeHeadline_(proseLabel("title")),
      timeDetail_(proseLabel("muted")), units_(new FigureTableView("Time by unit")),
      roofline_(new RooflineView) {
    nameWidget(*status_, "Advice status");
    nameWidget(*timeHeadline_, "Time estimate");
    status_->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    controls_->addWidget(status_, 1);
    addPages(
        {{"Fixes", fixes_},
         {"Time", scrollingColumn(cardAround({timeHeadline_, timeDetail_, units_, roofline_}))}});
}

void AdvisePanel::refresh() {
    const std::shared_ptr<const Run> run = workspace_.run();
    if (!run) {
        status_->setText("There is nothing to advise on until the text runs.");
        return;
    }
    if (run->preview)
        return;
    showTime(run);
    if (run->preamble.hidesAdvice) {
        stopJob();
        status_->setText("This assignment hides the advice, so the fix is yours to find.");
        fixes_->widget()->hide();
        return;
    }
    const auto take = [this](std::shared_ptr<const Advice> found) { takeAdvice(std::move(found)); };
    if (startJob(adviceKeyOf(run->scenario), AdviceTask{run->scenario}, take)) {
        advice_.reset();
        askedAbout_ = run->scenario.text;
        fixes_->widget()->setEnabled(false);
        if (askedAbout_ != appliedText_)
            status_->setText("Trying other layouts and settings…");
    } else if (advice_) {
        showAdvice();
    }
}

void AdvisePanel::takeAdvice(std::shared_ptr<const Advice> advice) {
    advice_ = std::move(advice);
    if (askedAbout_ != appliedText_)
        status_->setText(
            advice_->candidatesTried == 0
                ? ""
                : qtText("Simulated " + counted(advice_->candidatesTried, "candidate") + "."));
    showAdvice();
}

void AdvisePanel::jobCutShort(const QString& reason) {
    status_->setText(reason.isEmpty() ? "The search was cancelled."
                                      : "The search failed: " + reason.toHtmlEscaped() + ".");
}

void AdvisePanel::showAdvice() {
    auto* cards = new QWidget;
    QVBoxLayout* column = columnIn(cards, {}, kControlGap);
    column->addWidget(findingsCard(*advice_, theme()));
    for (const Suggestion& suggestion : advice_->suggestions)
        column->addWidget(suggestionCard(suggestion, [this, lesson = suggestion.lesson] {
            emit scenarioWanted(lesson->scenario());
        }));
    for (std::size_t fix = 0; fix < advice_->fixes.size(); ++fix)
        column->addWidget(fixCard(advice_->fixes[fix], fix + 1, theme(),
                                  [this, advice = advice_, fix] { apply(advice, fix); }));
    column->addStretch();
    fixes_->takeWidget()->deleteLater();
    fixes_->setWidget(cards);
}

void AdvisePanel::apply(const std::shared_ptr<const Advice>& advice, std::size_t fix) {
    // A fix replaces the whole text, and would undo whatever has been typed since.
    if (workspace_.scenario().text != askedAbout_) {
        status_->setText(
            "The text has changed since this advice. It will be renewed once the text runs.");
        return;
    }
    const Fix& chosen = advice->fixes[fix];
    QString afterwards = "Undo takes it back.";
    try {
        for (const EditedHeader& header : chosen.edited.headers) {
            const std::filesystem::path path = pathFromUtf8(header.path);
            writeOutputFile(path, bytesOfEdit(path, header.original, header.text),
                            OutputFile::Purpose::Save);
            afterwards = QString("Saved %1.").arg(escapedText(header.name));
        }
    } catch (const WriteError& error) {
        status_->setText(QString("Not applied: %1.").arg(escapedText(error.what())));
        return;
    }
    appliedText_ = chosen.edited.input;
    status_->setText(
        QString("Applied: %1. %2 %3")
            .arg(escapedText(chosen.title), escapedText(chosen.comparison.verdict()), afterwards));
    if (appliedText_ != askedAbout_)
        workspace_.applyEdit(appliedText_);
    else
        workspace_.rerun();
}

void AdvisePanel::showTime(const std::shared_ptr<const Run>& run) {
    timeHeadline_->setText(timeHeadline(*run).toHtmlEscaped());
    timeDetail_->setText(timeDetail(*run).toHtmlEscaped());
    units_->present(unitTimeTable(*run), theme());
    roofline_->present(run, theme());
}

ExportSubject AdvisePanel::exportSubject() const {
    ExportSubject subject = emptySubject("advice");
    if (const std::shared_ptr<const Run> run = workspace_.run())
        subject.pictures = {
            {"Time and roofline", [run](RequestRange) { return drawingOfTime(run); }}};
    if (advice_) {
        subject.data = {
            {"Advice as text", "txt", [advice = advice_] { return adviceText(*advice); }},
            {"Advice as JSON", "json", [advice = advice_] { return adviceJsonText(*advice); }}};
    }
    return subject;
}

} // namespace warpscope
