#pragma once

#include "app/window/export/export_subject.h"
#include "app/window/session/background_job.h"
#include "app/window/session/workspace.h"
#include "app/window/whatif/live_sweep.h"

#include <QTimer>
#include <QWidget>

class QHBoxLayout;
class QProgressBar;
class QPushButton;
class QStackedWidget;
class QVBoxLayout;

namespace warpscope {

/// What Compare, Sweep and Advise share: a row of controls, an Export button, and a job that runs
/// only while the panel is in sight.
class WhatIfPanel : public QWidget {
    Q_OBJECT

public:
    virtual ExportSubject exportSubject() const = 0;
    bool busy() const;

signals:
    /// The user wants it opened in place of the present text.
    void scenarioWanted(const warpscope::Scenario& scenario);

protected:
    WhatIfPanel(Workspace& workspace, const QString& name, QWidget* parent);

    /// Called while the panel is visible, when the run or the theme may have changed.
    virtual void refresh() = 0;
    /// Called as a sweep fills in, and when it has ended.
    virtual void sweepAdvanced() {}
    /// Called when the job has ended early, with the reason. It is empty if the user cancelled.
    virtual void jobCutShort(const QString& /*reason*/) { sweepAdvanced(); }

    /// Starts the task, unless the last one had the same key and was not cut short.
    template <typename Kind>
    bool startJob(const std::string& key, Kind task,
                  BackgroundJob::Take<typename Kind::Result> takeResult,
                  BackgroundJob::Take<typename Kind::Part> takePart = {}) {
        if (!beginJob(key))
            return false;
        job_.start(
            std::move(task),
            [this, takeResult](typename Kind::Result result) {
                endJob();
                takeResult(std::move(result));
            },
            std::move(takePart));
        return true;
    }
    /// The same for a sweep, which fills in as its points arrive.
    bool startSweep(const std::shared_ptr<LiveSweep>& sweep);
    void stopJob();
    /// Adds pages below the controls, and a switch between them at the controls' start.
    QStackedWidget* addPages(const std::vector<std::pair<QString, QWidget*>>& pages);
    /// A subject with a file name and a theme, to which the panel adds its pictures.
    ExportSubject emptySubject(const QString& suffix) const;
    const Theme& theme() const;

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

    Workspace& workspace_;
    QVBoxLayout* column_;
    QHBoxLayout* controls_;

private:
    bool beginJob(const std::string& key);
    void endJob();

    QPushButton* cancel_;
    QPushButton* restart_;
    QProgressBar* progress_;
    QTimer redraw_;
    QTimer cancelDelay_;
    std::optional<std::string> jobKey_;
    BackgroundJob job_;
};

} // namespace warpscope
