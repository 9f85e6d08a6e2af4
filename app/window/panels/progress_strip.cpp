#include "app/window/panels/progress_strip.h"

#include "app/window/controls/parts.h"
#include "app/window/session/session.h"

#include <QProgressBar>

namespace warpscope {
namespace {

constexpr int kShowProgressAfterMilliseconds = 250;
constexpr std::array kActivityNames{"", "Running", "Refining", "Seeking"};

} // namespace

ProgressStrip::ProgressStrip(Session& session)
    : session_(session), activity_(plainLabel({}, "muted")), bar_(new QProgressBar) {
    nameWidget(*bar_, tr("Progress"));
    QPushButton* cancel = textButton(tr("Cancel"), "link");
    QHBoxLayout* row = rowIn(this, {kPanelMargin, 4, kControlGap, 4});
    row->addWidget(activity_);
    row->addWidget(bar_, 1);
    row->addWidget(cancel);
    hide();

    delay_.setSingleShot(true);
    connect(&delay_, &QTimer::timeout, this, &QWidget::show);
    connect(cancel, &QPushButton::clicked, &session, &Session::cancel);
    connect(&session, &Session::activityChanged, this, &ProgressStrip::present);
    connect(&session, &Session::progressed, this,
            [this](double fraction) { bar_->setValue(static_cast<int>(fraction * 100)); });
}

void ProgressStrip::present() {
    activity_->setText(kActivityNames[static_cast<std::size_t>(session_.activity())]);
    if (session_.activity() == Session::Activity::Idle) {
        delay_.stop();
        hide();
    } else if (!delay_.isActive()) {
        delay_.start(kShowProgressAfterMilliseconds);
    }
}

} // namespace warpscope
