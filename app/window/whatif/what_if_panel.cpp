#include "app/window/whatif/what_if_panel.h"

#include "app/window/controls/parts.h"
#include "app/window/controls/toggle_control.h"
#include "app/window/export/export_dialog.h"
#include "app/window/host/host.h"
#include "views/theme/qt_text.h"

#include <QFileInfo>
#include <QProgressBar>
#include <QStackedWidget>

namespace warpscope {
namespace {

constexpr int kWhatIfProgressSteps = 1000;
/// Points can arrive much faster than a chart is drawn.
constexpr int kWhatIfRedrawMilliseconds = 80;
/// A quick job would only make the button flash.
constexpr int kOfferCancelAfterMilliseconds = 200;

} // namespace

WhatIfPanel::WhatIfPanel(Workspace& workspace, const QString& name, QWidget* parent)
    : QWidget(parent), workspace_(workspace), column_(columnIn(this, {}, kControlGap / 2)),
      controls_(new QHBoxLayout), cancel_(textButton(tr("Cancel"), "link")),
      restart_(textButton(tr("Start again"), "link")), progress_(new QProgressBar) {
    nameWidget(*this, name + " page");
    QToolButton* exportButton = iconButton("export", "Export from " + name);
    connect(exportButton, &QToolButton::clicked, this, [this] {
        if (ExportSubject subject = exportSubject(); !subject.pictures.empty())
            host::showModal(new ExportDialog(std::move(subject), this));
    });
    auto* top = new QHBoxLayout;
    controls_->setSpacing(kControlGap);
    top->addLayout(controls_, 1);
    top->addWidget(cancel_);
    top->addWidget(restart_);
    top->addWidget(exportButton);
    nameWidget(*cancel_, "Cancel " + name);
    cancel_->hide();
    restart_->hide();
    // The key stays, so that nothing but a change or the user starts the job again.
    connect(cancel_, &QPushButton::clicked, this, [this] {
        endJob();
        restart_->show();
        jobCutShort({});
    });
    connect(restart_, &QPushButton::clicked, this, [this] {
        jobKey_.reset();
        refresh();
    });
    column_->addLayout(top);

    progress_->setRange(0, kWhatIfProgressSteps);
    QSizePolicy keepsItsRoom = progress_->sizePolicy();
    keepsItsRoom.setRetainSizeWhenHidden(true);
    progress_->setSizePolicy(keepsItsRoom);
    progress_->setFixedHeight(4);
    column_->addWidget(progress_);
    progress_->hide();

    connect(&job_, &BackgroundJob::progressed, this, [this](double fraction) {
        progress_->setValue(static_cast<int>(fraction * kWhatIfProgressSteps));
    });
    cancelDelay_.setSingleShot(true);
    cancelDelay_.setInterval(kOfferCancelAfterMilliseconds);
    connect(&cancelDelay_, &QTimer::timeout, cancel_, &QWidget::show);
    redraw_.setSingleShot(true);
    redraw_.setInterval(kWhatIfRedrawMilliseconds);
    connect(&redraw_, &QTimer::timeout, this, &WhatIfPanel::sweepAdvanced);
    connect(&job_, &BackgroundJob::failed, this, [this](const QString& message) {
        endJob();
        jobCutShort(message);
    });
    for (const auto signal : {&Workspace::runChanged, &Workspace::themeChanged}) {
        connect(&workspace, signal, this, [this] {
            if (isVisible())
                refresh();
        });
    }
}

bool WhatIfPanel::busy() const {
    return job_.busy();
}

bool WhatIfPanel::startSweep(const std::shared_ptr<LiveSweep>& sweep) {
    return startJob(
        sweep->key(), SweepTask{sweep->scenario(), sweep->soFar()},
        [this](std::monostate) { sweepAdvanced(); },
        [this, sweep](SweptPoint swept) {
            sweep->take(swept.index, std::move(swept.point));
            if (!redraw_.isActive())
                redraw_.start();
        });
}

bool WhatIfPanel::beginJob(const std::string& key) {
    if (jobKey_ == key)
        return false;
    jobKey_ = key;
    progress_->setValue(0);
    progress_->show();
    restart_->hide();
    cancelDelay_.start();
    return true;
}

void WhatIfPanel::stopJob() {
    if (!job_.busy())
        return;
    jobKey_.reset();
    endJob();
}

void WhatIfPanel::endJob() {
    job_.cancel();
    redraw_.stop();
    cancelDelay_.stop();
    progress_->hide();
    cancel_->hide();
}

QStackedWidget* WhatIfPanel::addPages(const std::vector<std::pair<QString, QWidget*>>& pages) {
    auto* stack = new QStackedWidget;
    QList<ToggleChoice> choices;
    for (const auto& [title, page] : pages)
        choices.append({title, QString::number(stack->addWidget(page))});
    auto* tabs = new ToggleControl({}, "Show", "What this page shows");
    tabs->present(choices, "0", {});
    connect(tabs, &ToggleControl::chosen, this, [this, tabs, stack, choices](const QString& index) {
        tabs->present(choices, index, {});
        stack->setCurrentIndex(index.toInt());
        refresh();
    });
    controls_->insertWidget(0, tabs);
    column_->addWidget(stack, 1);
    return stack;
}

ExportSubject WhatIfPanel::emptySubject(const QString& suffix) const {
    return {.fileStem =
                QFileInfo(qtText(workspace_.scenario().name)).completeBaseName() + "-" + suffix,
            .dark = theme().isDark()};
}

const Theme& WhatIfPanel::theme() const {
    return workspace_.theme();
}

void WhatIfPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void WhatIfPanel::hideEvent(QHideEvent* /*event*/) {
    stopJob();
}

} // namespace warpscope
