#pragma once

#include "app/window/whatif/what_if_panel.h"
#include "model/layout/design.h"
#include "views/widgets/scene_surface.h"

class QComboBox;
class QLabel;
class QSpinBox;

namespace warpscope {

class LayoutForm;
class Session;

/// The layout workbench. On its own document, the controls rewrite the text. On any other, they try
/// layouts on a shared array of the run and leave the text alone. Either way the picture is counted
/// at once, without waiting for a run.
class LayoutPanel : public WhatIfPanel {
    Q_OBJECT

public:
    explicit LayoutPanel(Session& session);
    ~LayoutPanel() override;

    /// What the picture shows, or null.
    const layout::Study* study() const { return state_.options.study.get(); }
    ExportSubject exportSubject() const override;

protected:
    void refresh() override;
    void jobCutShort(const QString& reason) override;

private:
    void addButtons();
    void addArrayRow(QVBoxLayout& column);
    Machine machine() const;
    bool hidesAdvice() const;
    void followText();
    void openArray();
    void takeForm(bool continuesDrag);
    void findBest();
    void copy(std::string (*textOf)(const layout::Study&), const QString& language);
    void takeArray(const RunPointer& run, const ArrayStudy& found);
    void present(std::shared_ptr<const layout::Study> study);
    void say(const QString& message, bool isProblem = false);

    Session& session_;
    SceneState state_;
    SharedSelection selection_;
    SceneSurface* surface_;
    LayoutForm* form_;
    QWidget* arrayRow_;
    QComboBox* arrays_;
    QSpinBox* rowLength_;
    QLabel* status_;
    QLabel* emptyHint_;
    QList<QWidget*> needStudy_;
    QList<QWidget*> giveAdvice_; ///< These need a study too.

    std::optional<layout::Design> design_; ///< That of the text, if it is a workbench's document.
    std::string followedText_;
    std::shared_ptr<const Run> followedRun_;
    int jobsStarted_ = 0;
};

} // namespace warpscope
