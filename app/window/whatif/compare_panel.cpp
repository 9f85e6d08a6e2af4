#include "app/window/whatif/compare_panel.h"

#include "app/tasks/navigation.h"
#include "app/window/controls/parts.h"
#include "app/window/whatif/figure_table_view.h"
#include "app/window/whatif/journey_pair.h"
#include "model/report/what_if_output.h"
#include "views/charts/what_if_tables.h"
#include "views/theme/qt_text.h"

#include <QStackedWidget>

namespace warpscope {
namespace {

PictureExport tablesExport(const QString& label, const DrawingNotes& words,
                           const std::vector<FigureTable>& tables) {
    return {label, [words, tables](RequestRange) { return drawingOfTables(words, tables); }};
}

} // namespace

ComparePanel::ComparePanel(Workspace& workspace, QWidget* parent)
    : WhatIfPanel(workspace, "Compare", parent), journeys_(new JourneyPair),
      counters_(new FigureTableView("Counter changes")),
      accesses_(new FigureTableView("Access changes")),
      generations_(new FigureTableView("Generations", true)), verdict_(proseLabel()),
      counterNotes_(proseLabel("muted")), generationNotes_(proseLabel("muted")),
      pinButton_(textButton("Pin this run")), backButton_(textButton("Back to pinned")) {
    nameWidget(*verdict_, "Verdict");
    pinButton_->setToolTip("Compare later changes with the run as it is now");
    backButton_->setToolTip(
        "Restore the text and settings of the pinned run. Undo brings yours back.");
    controls_->addStretch();
    controls_->addWidget(backButton_);
    controls_->addWidget(pinButton_);
    column_->addWidget(verdict_);
    column_->addSpacing(kControlGap / 2);
    pages_ = addPages(
        {{"Journeys", journeys_},
         {"Counters",
          scrollingCards({cardAround({counters_, counterNotes_}), cardAround({accesses_})})},
         {"Every GPU", scrollingCards({cardAround({generations_, generationNotes_})})}});

    connect(pinButton_, &QPushButton::clicked, this, &ComparePanel::pin);
    connect(backButton_, &QPushButton::clicked, this,
            [this] { workspace_.applyEdit(pinned_->scenario.text); });
    connect(generations_, &FigureTableView::rowChosen, this, &ComparePanel::openGeneration);
    connect(&workspace, &Workspace::positionChanged, this, &ComparePanel::followPosition);
    connect(&workspace, &Workspace::momentChanged, this,
            [this] { journeys_->setFraction(workspace_.playedFraction()); });
}

void ComparePanel::pin() {
    pinned_.reset();
    refresh();
}

void ComparePanel::refresh() {
    if (const std::shared_ptr<const Run> run = workspace_.run(); run && !run->preview)
        now_ = run;
    if (!pinned_)
        pinned_ = now_;
    const bool differs = now_ && now_->scenario.text != pinned_->scenario.text;
    const bool comparing = pages_->currentIndex() != EveryGpu;
    for (QPushButton* button : {pinButton_, backButton_}) {
        button->setEnabled(differs);
        button->setVisible(comparing);
    }
    // The pinned text cannot be brought back here, since its includes and data lie in another
    // folder.
    if (differs && pinned_->scenario.folder != now_->scenario.folder)
        backButton_->setEnabled(false);
    journeys_->setTheme(theme());
    if (!now_) {
        verdict_->setText("There is nothing to compare until the text runs.");
        return;
    }
    showComparison();
    if (comparing)
        stopJob();
    else
        startGenerations();
}

void ComparePanel::showComparison() {
    comparison_ = compareRuns(*pinned_, *now_);
    const bool same = pinned_->scenario.text == now_->scenario.text;
    verdict_->setText(
        same ? "<b>This run is pinned.</b> Now change the code, a slider, a toggle or the GPU."
             : "<b>" + escapedText(comparison_.verdict()) + "</b>");
    const auto labelOfSide = [&](const Run& run, const std::string& label) {
        return comparison_.differences.empty() ? qtText(run.machine.gpu->name) : qtText(label);
    };
    journeys_->setSide(JourneyPair::Pinned, pinned_,
                       labelOfSide(*pinned_, comparison_.beforeLabel()));
    journeys_->setSide(JourneyPair::Now, now_, labelOfSide(*now_, comparison_.afterLabel()));
    // Once for each pair of runs, so that the user may then step wherever they like.
    if (isVisible() && hasRequests(*now_) && std::exchange(aimedAt_, now_) != now_) {
        if (const auto telling = tellingDifference(comparison_, *now_, workspace_.position());
            telling && telling != workspace_.position())
            workspace_.goTo(*telling);
    }
    followPosition();

    const bool named = !comparison_.differences.empty();
    counters_->present(
        metricChangeTable(comparison_.metrics,
                          named ? "Pinned: " + qtText(comparison_.beforeLabel()) : "Pinned",
                          named ? "Now: " + qtText(comparison_.afterLabel()) : "Now"),
        theme());
    accesses_->present(accessChangeTable(comparison_.accesses, "Pinned", "Now"), theme());
    counterNotes_->setText(escapedText(caveatsOf(comparison_)));
}

void ComparePanel::followPosition() {
    if (!isVisible() || !now_ || !hasRequests(*now_))
        return;
    const RequestIndex position = workspace_.position();
    journeys_->seek(JourneyPair::Now, position);
    if (hasRequests(*pinned_))
        journeys_->seek(JourneyPair::Pinned,
                        matchingRequest(comparison_, *pinned_, *now_, position));
    journeys_->setFraction(workspace_.playedFraction());
}

void ComparePanel::startGenerations() {
    verdict_->setText("<b>The same code on every generation.</b> Click a GPU to switch to it.");
    auto sweep =
        std::make_shared<LiveSweep>(now_->scenario, planSweep(now_->scenario, {everyGpu()}));
    if (startSweep(sweep))
        everyGpu_ = sweep;
    sweepAdvanced();
}

void ComparePanel::sweepAdvanced() {
    const Sweep& sweep = everyGpu_->soFar();
    FigureTable table = sweepTable(sweep);
    for (std::size_t row = 0; row < sweep.points.size(); ++row) {
        if (sweep.points[row].values.front() == now_->machine.gpu->arch)
            table.marked = row;
    }
    generations_->present(std::move(table), theme());
    generationNotes_->setText(escapedText(caveatsOf(sweep, usualColumns(sweep))));
}

void ComparePanel::openGeneration(std::size_t row) {
    workspace_.applyEdit(everyGpu_->textAt(row));
}

ExportSubject ComparePanel::exportSubject() const {
    ExportSubject subject = emptySubject("compare");
    if (!now_)
        return subject;
    DrawingNotes words{.title = notesOfRun(*now_).title};
    if (pages_->currentIndex() == EveryGpu) {
        const Sweep& sweep = everyGpu_->soFar();
        words.position = qtText(caveatsOf(sweep, usualColumns(sweep)));
        subject.pictures = {tablesExport("Every GPU", words, {generations_->table()})};
        subject.data = sweepData(sweep);
        return subject;
    }
    words.headline = qtText(comparison_.verdict());
    words.detail = qtText(caveatsOf(comparison_));
    if (hasRequests(*pinned_) && hasRequests(*now_)) {
        subject.pictures.push_back(
            exportOf("Both Journeys", {.run = now_, .pinned = pinned_}, true));
        subject.recorded = {now_->recording->first(), now_->recording->end() - 1};
        subject.position = workspace_.position();
        subject.firstPicture = pages_->currentIndex();
    }
    subject.pictures.push_back(
        tablesExport("Counters", words, {counters_->table(), accesses_->table()}));
    subject.data = {
        {"Comparison as JSON", "json", [before = pinned_, after = now_, comparison = comparison_] {
             return comparisonJsonText(comparison, *before, *after);
         }}};
    return subject;
}

} // namespace warpscope
