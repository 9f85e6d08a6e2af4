#pragma once

#include "app/window/whatif/what_if_panel.h"
#include "model/advice/advisor.h"

class QLabel;
class QScrollArea;

namespace warpscope {

class FigureTableView;
class RooflineView;

/// The fixes that help the window's scenario, and the estimate of its time.
class AdvisePanel : public WhatIfPanel {
    Q_OBJECT

public:
    explicit AdvisePanel(Workspace& workspace, QWidget* parent = nullptr);

    /// Null while the advisor is still searching.
    const Advice* advice() const { return advice_.get(); }
    ExportSubject exportSubject() const override;

protected:
    void refresh() override;
    void jobCutShort(const QString& reason) override;

private:
    void takeAdvice(std::shared_ptr<const Advice> advice);
    void showAdvice();
    void showTime(const std::shared_ptr<const Run>& run);
    void apply(const std::shared_ptr<const Advice>& advice, std::size_t fix);

    QScrollArea* fixes_;
    QLabel* status_;
    QLabel* timeHeadline_;
    QLabel* timeDetail_;
    FigureTableView* units_;
    RooflineView* roofline_;

    std::shared_ptr<const Advice> advice_;
    std::string askedAbout_;
    std::string appliedText_;
};

} // namespace warpscope
