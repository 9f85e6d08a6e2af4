#include "app/window/panels/view_panel.h"

#include "app/window/controls/command.h"
#include "app/window/controls/notice_bar.h"
#include "app/window/controls/parts.h"
#include "app/window/panels/explanation_card.h"
#include "app/window/session/qt_text.h"
#include "app/window/session/session.h"
#include "app/window/session/toggle_effects.h"
#include "model/base/wording.h"
#include "model/source/directive_edits.h"
#include "views/widgets/scene_widget.h"

#include <QButtonGroup>
#include <QStackedWidget>

namespace warpscope {
namespace {

constexpr int kViewCount = static_cast<int>(kViews.size());
constexpr int kViewMargin = 12;
constexpr std::size_t kLongestPresentedLine = 120;

/// The line of code that made a request, or its instruction in a trace.
QString lineOfRequest(const Run& run, const Step& step) {
    const Site& site = run.report.launches[step.record.launch].sites[step.record.site].site;
    if (run.fromTrace || site.range.line == 0)
        return qtText(clipped(site.text, kLongestPresentedLine));
    const std::string_view text = run.scenario.text;
    const std::string_view rest = text.substr(offsetOf(text, site.range.line, 1));
    return qtText(clipped(rest.substr(0, rest.find('\n')), kLongestPresentedLine)).trimmed();
}

} // namespace

ViewPanel::ViewPanel(Session& session, SharedSelection& selection)
    : session_(session), tabRow_(new QWidget), tabs_(new QButtonGroup(this)),
      morePages_(textButton(tr("What if…"), "tab")), stack_(new QStackedWidget),
      scene_(new SceneWidget(selection)), sourceLine_(plainLabel()),
      fileNotice_(new NoticeBar(tr("File notice"))), notice_(new NoticeBar(tr("Notice"))),
      explanation_(new ExplanationCard(session)) {
    QHBoxLayout* row = rowIn(tabRow_, {4, 0, 0, 0});
    row->addWidget(morePages_);
    row->addStretch(1);
    morePages_->setMenu(new QMenu(morePages_));
    for (const View view : kViews)
        addTab(titleOf(view), purposeOf(view));
    tabs_->button(0)->setChecked(true);
    stack_->addWidget(scene_);
    // A page that is out of sight must not hold the window open.
    stack_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    stack_->setMinimumSize(472, 200);
    tabRow_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    nameWidget(*sourceLine_, tr("Current line"));
    sourceLine_->setFont(monoFont(28, QFont::Medium));
    sourceLine_->setIndent(4);
    sourceLine_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    sourceLine_->hide();

    QVBoxLayout* column = columnIn(this, {kViewMargin, 4, kViewMargin, kViewMargin}, kControlGap);
    column->addWidget(tabRow_);
    column->addWidget(sourceLine_);
    column->addWidget(fileNotice_);
    column->addWidget(stack_, 1);
    column->addWidget(notice_);
    column->addWidget(explanation_);

    connect(tabs_, &QButtonGroup::idClicked, this, &ViewPanel::showTab);
    connect(scene_, &SceneWidget::requestChosen, this, [this](RequestIndex index) {
        session_.playback().pause();
        session_.goTo(index);
    });
    connect(&session, &Session::resultChanged, &selection, &SharedSelection::clear);
    followSession();
}

void ViewPanel::addPage(const QString& title, const QString& purpose,
                        std::function<QWidget*()> make) {
    if (pages_.empty()) {
        QFrame* divider = ruleLine(Qt::Vertical);
        divider->setFixedHeight(18);
        static_cast<QBoxLayout*>(tabRow_->layout())->insertWidget(kViewCount, divider);
    }
    pages_.push_back({std::move(make)});
    addTab(title, purpose);
}

void ViewPanel::fillMenu(QMenu& menu) {
    for (int tab = 0; tab < tabs_->buttons().size(); ++tab) {
        if (tab == kViewCount)
            menu.addSeparator();
        QAction* command =
            addCommand(menu, tabs_->button(tab)->text(), QString("Ctrl+%1").arg(tab + 1),
                       [this, tab] { showTab(tab); });
        if (tab >= kViewCount)
            morePages_->menu()->addAction(command);
    }
}

void ViewPanel::showView(View view) {
    showTab(static_cast<int>(view));
}

void ViewPanel::setPresenting(bool presenting) {
    tabRow_->setVisible(!presenting);
    sourceLine_->setVisible(presenting);
    scene_->setControlsVisible(!presenting);
    const int margin = presenting ? 2 * kViewMargin : kViewMargin;
    layout()->setContentsMargins(margin, presenting ? kViewMargin : 4, margin, kViewMargin);
    setStyleFlag(*explanation_, "large", presenting);
    setStyleFlag(*notice_, "large", presenting);
}

void ViewPanel::resizeEvent(QResizeEvent* /*event*/) {
    constexpr int kLeastTabGap = 8;
    constexpr int kWidestTabGap = 18;
    const QList<QAbstractButton*> tabs = tabs_->buttons();
    int room = width() - 2 * kViewMargin - kControlGap;
    for (const QAbstractButton* tab : tabs)
        room -= tab->sizeHint().width();
    const int gap = room / static_cast<int>(tabs.size());
    tabRow_->layout()->setSpacing(std::clamp(gap, kLeastTabGap, kWidestTabGap));
    morePages_->setVisible(gap < kLeastTabGap);
    for (QAbstractButton* tab : tabs.mid(kViewCount))
        tab->setVisible(gap >= kLeastTabGap);
}

void ViewPanel::addTab(const QString& title, const QString& purpose) {
    QPushButton* tab = textButton(title, "tab");
    tab->setCheckable(true);
    tab->setToolTip(purpose);
    tab->setAccessibleDescription(purpose);
    tabs_->addButton(tab, static_cast<int>(tabs_->buttons().size()));
    auto* row = static_cast<QBoxLayout*>(tabRow_->layout());
    row->insertWidget(row->indexOf(morePages_), tab);
}

void ViewPanel::showTab(int tab) {
    const bool showsView = tab < kViewCount;
    tabs_->button(tab)->setChecked(true);
    explanation_->setVisible(showsView);
    emit pageChanged(showsView);
    if (showsView) {
        session_.setView(kViews[tab]);
        scene_->setView(kViews[tab]);
        stack_->setCurrentWidget(scene_);
        return;
    }
    session_.playback().pause();
    Page& page = pages_[tab - kViewCount];
    if (!page.widget) {
        page.widget = page.make();
        stack_->addWidget(page.widget);
    }
    stack_->setCurrentWidget(page.widget);
}

void ViewPanel::followSession() {
    const Playback& playback = session_.playback();
    connect(&playback, &Playback::stepChanged, this, &ViewPanel::presentStep);
    connect(&playback, &Playback::momentChanged, this,
            [this] { scene_->setMoment(session_.playback().moment()); });
    connect(&session_, &Session::themeChanged, this,
            [this] { scene_->setTheme(session_.theme()); });
    connect(&session_, &Session::activityChanged, this,
            [this] { scene_->setDimmed(session_.stale()); });
    connect(&session_, &Session::answerHiddenChanged, this, [this] {
        scene_->setHideAnswer(session_.answerHidden());
        presentToggle();
    });
    connect(&session_, &Session::resultChanged, this, &ViewPanel::presentToggle);
    connect(&session_, &Session::remarked, this,
            [this](const QString& message) { notice_->say(message); });
}

void ViewPanel::presentStep() {
    const Playback& playback = session_.playback();
    scene_->setStep(playback.run(), playback.playhead());
    sourceLine_->setText(playback.step() ? lineOfRequest(*playback.run(), *playback.step())
                                         : QString());
}

void ViewPanel::presentToggle() {
    const RunPointer& before = session_.runBeforeToggle();
    if (!before || session_.answerHidden()) {
        notice_->hide();
        return;
    }
    const ToggleEffect effect = effectOfToggle(*before, *session_.shownRun());
    if (!effect.betterCase) {
        notice_->say(effect.message);
        return;
    }
    notice_->say(effect.message, tr("See a case where it matters"),
                 [this, better = *effect.betterCase] {
                     emit caseWanted(better.text, better.setting, better.value);
                 });
}

} // namespace warpscope
