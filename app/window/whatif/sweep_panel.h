#pragma once

#include "app/window/whatif/live_sweep.h"
#include "app/window/whatif/what_if_panel.h"
#include "views/charts/sweep_chart.h"

class QComboBox;
class QLabel;

namespace warpscope {

class AxisChooser;
class SweepView;
class ToggleControl;

/// One or two parameters or settings of the window's scenario, or of a textbook's, over their
/// ranges.
class SweepPanel : public WhatIfPanel {
    Q_OBJECT

public:
    explicit SweepPanel(Workspace& workspace, QWidget* parent = nullptr);

    ExportSubject exportSubject() const override;

signals:
    /// A point has become the window's scenario.
    void opened();

protected:
    void refresh() override;
    void sweepAdvanced() override;

private:
    void connectControls();
    void chooseSubject(const QString& title);
    void offerAxes(const std::vector<std::string>& axes, bool onSeveralGpus);
    void restart();
    void openPoint(std::size_t point);

    ToggleControl* subjects_;
    ToggleControl* styles_;
    AxisChooser* across_;
    AxisChooser* down_;
    QComboBox* metrics_;
    SweepView* view_;
    QLabel* title_;
    QLabel* notes_;

    std::optional<TextbookSweep> textbook_;
    std::vector<std::string> offeredNames_;
    std::optional<SweepStyle> chosenStyle_;
    bool metricChosen_ = false;
    std::shared_ptr<LiveSweep> sweep_;
};

} // namespace warpscope
