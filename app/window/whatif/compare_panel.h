#pragma once

#include "app/window/whatif/live_sweep.h"
#include "app/window/whatif/what_if_panel.h"
#include "model/whatif/compare.h"

class QLabel;
class QPushButton;

namespace warpscope {

class FigureTableView;
class JourneyPair;

/// A pinned run beside the current one, and the current code on every GPU. It pins the run that it
/// first sees.
class ComparePanel : public WhatIfPanel {
    Q_OBJECT

public:
    explicit ComparePanel(Workspace& workspace, QWidget* parent = nullptr);

    void pin();
    ExportSubject exportSubject() const override;

protected:
    void refresh() override;
    void sweepAdvanced() override;

private:
    enum Page { Journeys, CounterChanges, EveryGpu };

    void showComparison();
    void followPosition();
    void startGenerations();
    void openGeneration(std::size_t row);

    JourneyPair* journeys_;
    FigureTableView* counters_;
    FigureTableView* accesses_;
    FigureTableView* generations_;
    QLabel* verdict_;
    QLabel* counterNotes_;
    QLabel* generationNotes_;
    QPushButton* pinButton_;
    QPushButton* backButton_;
    QStackedWidget* pages_ = nullptr;

    std::shared_ptr<const Run> pinned_;
    std::shared_ptr<const Run> now_;
    Comparison comparison_;              ///< Of those two, once both are there.
    std::shared_ptr<const Run> aimedAt_; ///< The run whose difference was last brought into view.
    std::shared_ptr<LiveSweep> everyGpu_;
};

} // namespace warpscope
