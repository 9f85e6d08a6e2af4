#include "app/window/whatif/sweep_panel.h"

#include "app/window/controls/parts.h"
#include "app/window/controls/toggle_control.h"
#include "app/window/whatif/axis_chooser.h"
#include "app/window/whatif/figure_table_view.h"
#include "app/window/whatif/sweep_view.h"
#include "model/report/what_if_output.h"
#include "views/theme/qt_text.h"

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

QList<ToggleChoice> sweepSubjects() {
    QList<ToggleChoice> choices{{"This code", ""}};
    for (const TextbookSweep& textbook : textbookSweeps())
        choices.append({qtText(textbook.title) + " plot", qtText(textbook.title)});
    return choices;
}

} // namespace

SweepPanel::SweepPanel(Workspace& workspace, QWidget* parent)
    : WhatIfPanel(workspace, "Sweep", parent),
      subjects_(new ToggleControl({}, "Subject",
                                  "Sweep your own code, or draw one of the textbook plots")),
      styles_(new ToggleControl({}, "Chart", "How the points are drawn")),
      across_(new AxisChooser("Vary", "First axis", false)),
      down_(new AxisChooser("and", "Second axis", true)), metrics_(choiceBox("Metric")),
      view_(new SweepView), title_(proseLabel()), notes_(proseLabel("muted")) {
    for (const Metric& metric : metrics())
        metrics_->addItem(qtText(metric.label));
    nameWidget(*notes_, "Sweep notes");
    subjects_->present(sweepSubjects(), "", {});
    controls_->addWidget(subjects_);
    controls_->addStretch();
    controls_->addWidget(metrics_);
    controls_->addWidget(styles_);
    auto* axes = new QHBoxLayout;
    axes->setSpacing(kControlGap);
    axes->addWidget(across_, 1);
    axes->addWidget(down_, 1);
    column_->insertSpacing(1, kControlGap / 2);
    column_->insertLayout(2, axes);
    column_->addWidget(cardAround({title_, view_, notes_}), 1);
    connectControls();
}

void SweepPanel::connectControls() {
    connect(subjects_, &ToggleControl::chosen, this, &SweepPanel::chooseSubject);
    connect(across_, &AxisChooser::changed, this, [this] {
        if (qtText(across_->axis()).section('=', 0, 0) == qtText(down_->axis()).section('=', 0, 0))
            down_->choose({});
        restart();
    });
    connect(down_, &AxisChooser::changed, this, &SweepPanel::restart);
    connect(metrics_, &QComboBox::activated, this, [this] {
        metricChosen_ = true;
        sweepAdvanced();
    });
    connect(styles_, &ToggleControl::chosen, this, [this](const QString& value) {
        chosenStyle_ = value == "lines" ? SweepStyle::Lines : SweepStyle::HeatMap;
        sweepAdvanced();
    });
    connect(view_, &SweepView::pointChosen, this, &SweepPanel::openPoint);
}

void SweepPanel::chooseSubject(const QString& title) {
    textbook_.reset();
    for (const TextbookSweep& textbook : textbookSweeps()) {
        if (qtText(textbook.title) == title)
            textbook_ = textbook;
    }
    subjects_->present(sweepSubjects(), title, {});
    offeredNames_.clear();
    refresh();
}

void SweepPanel::refresh() {
    if (textbook_)
        offerAxes({textbook_->axis, kContrastingGpus, "dlcm=ca,cg"}, true);
    else if (const std::shared_ptr<const Run> run = workspace_.run())
        offerAxes(suggestedAxes(*run), run->outline.snippet);
    restart();
}

/// If the parameters are new, so is the scenario. Its first parameter is then swept: an access
/// on several GPUs, and a whole kernel on the one that it was written for.
void SweepPanel::offerAxes(const std::vector<std::string>& axes, bool onSeveralGpus) {
    const auto gpus = std::find(axes.begin(), axes.end(), kContrastingGpus);
    std::vector<std::string> names;
    for (auto axis = axes.begin(); axis <= gpus; ++axis)
        names.push_back(axis->substr(0, axis->find('=')));
    across_->offer(axes, 0);
    down_->offer(axes, axes.size());
    if (std::exchange(offeredNames_, names) != names) {
        across_->choose(axes.front());
        down_->choose(gpus == axes.begin() || !onSeveralGpus ? "" : *gpus);
        metricChosen_ = false;
        chosenStyle_.reset();
    }
}

void SweepPanel::restart() {
    const std::shared_ptr<const Run> run = workspace_.run();
    try {
        if (!textbook_ && !run)
            throw InputError("there is nothing to sweep until the text runs");
        const Scenario& scenario = textbook_ ? textbook_->scenario : run->scenario;
        std::vector<SweepAxis> axes{parseAxis(across_->axis())};
        if (!down_->axis().empty())
            axes.push_back(parseAxis(down_->axis()));
        auto sweep = std::make_shared<LiveSweep>(scenario, planSweep(scenario, std::move(axes)));
        if (startSweep(sweep))
            sweep_ = sweep;
        sweepAdvanced();
    } catch (const InputError& error) {
        stopJob();
        notes_->setText(QString("<span style='color:%1'>%2.</span>")
                            .arg(theme().error.name(), capitalised(escapedText(error.what()))));
    }
}

void SweepPanel::sweepAdvanced() {
    if (!sweep_)
        return;
    Sweep sweep = sweep_->soFar();
    if (!metricChosen_)
        metrics_->setCurrentText(qtText(sweep.suggestedMetric().label));
    const Metric& metric = metrics()[metrics_->currentIndex()];
    const SweepStyle style = chosenStyle_.value_or(usualStyle(sweep.axes));
    styles_->present({{"Lines", "lines"}, {"Heat map", "heat"}},
                     style == SweepStyle::Lines ? "lines" : "heat", {});

    QStringList notes{
        textbook_ ? "Click a point to open it in place of your text; Undo brings yours back."
                  : "Click a point to open it."};
    if (!busy() && !sweep.has(metric))
        notes = QStringList{"No point has a value for this metric."};
    const auto failed = [](const SweepPoint& point) { return !point.failure().empty(); };
    if (const auto first = std::find_if(sweep.points.begin(), sweep.points.end(), failed);
        first != sweep.points.end()) {
        notes << QString("%1 of them cannot run, such as %2.")
                     .arg(std::count_if(first, sweep.points.end(), failed))
                     .arg(qtText(sweep.labelOf(*first) + ": " + first->failure()));
    }
    notes << qtText(caveatsOf(sweep, {metric}));
    notes_->setText(notes.join(' ').toHtmlEscaped());
    title_->setText("<b>" + escapedText(describeSweep(sweep, sweep_->scenario())) + "</b>");
    view_->present(std::move(sweep), metric, style, theme());
}

void SweepPanel::openPoint(std::size_t point) {
    workspace_.applyEdit(sweep_->textAt(point));
    emit opened();
}

ExportSubject SweepPanel::exportSubject() const {
    ExportSubject subject = emptySubject("sweep");
    if (!sweep_)
        return subject;
    const Sweep& sweep = view_->sweep();
    subject.pictures = {
        {"Chart", [sweep, metric = view_->shownMetric(), style = view_->sweepStyle(),
                   scenario = sweep_->scenario()](RequestRange) {
             return drawingOfSweep(sweep, metric, style, scenario);
         }}};
    subject.data = sweepData(sweep);
    return subject;
}

} // namespace warpscope
