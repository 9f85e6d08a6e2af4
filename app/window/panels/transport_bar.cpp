#include "app/window/panels/transport_bar.h"

#include "app/window/controls/command.h"
#include "app/window/controls/look.h"
#include "app/window/controls/parts.h"
#include "app/window/dialogs/warp_chooser.h"
#include "app/window/session/counter_figures.h"
#include "app/window/session/session.h"
#include "views/widgets/timeline.h"

namespace warpscope {
namespace {

constexpr std::array kSpeeds{0.25, 0.5, 1.0, 2.0, 4.0, 16.0, 64.0};
constexpr std::array kUnitNames{"by stage", "by request", "in this warp", "by warp", "by barrier"};
constexpr int kStatusWidth = 252;

void stepChoice(QComboBox& box, int steps) {
    box.setCurrentIndex(std::clamp(box.currentIndex() + steps, 0, box.count() - 1));
}

} // namespace

TransportBar::TransportBar(Session& session)
    : session_(session),
      play_(makeCommand(this, tr("&Play or Pause"), {"Ctrl+Return"}, [this] { togglePlaying(); })),
      playBack_(makeCommand(this, tr("Play Bac&kwards"), {"Ctrl+Shift+Return"},
                            [this] { togglePlaying(Direction::Back); })),
      stepForward_(
          makeCommand(this, tr("Step &Forward"), {"F8"}, [this] { step(Direction::Forward); })),
      stepBack_(makeCommand(this, tr("Step &Back"), {"F7"}, [this] { step(Direction::Back); })),
      costly_(
          makeCommand(this, tr("Next &Costly Request"), {"F9"}, [this] { goToCostlyRequest(); })),
      speed_(choiceBox(tr("Speed"))), unit_(choiceBox(tr("Step size"))), timeline_(new Timeline),
      status_(plainLabel({}, "muted")), warp_(textButton(tr("Choose a warp"), "link")) {
    setProperty("role", "panel");
    QHBoxLayout* row =
        rowIn(this, {kControlGap + 4, kControlGap, kPanelMargin, kControlGap}, kPanelMargin);
    row->addWidget(makeButtons());
    row->addWidget(timeline_, 1);
    row->addWidget(makeStatus());

    const Playback& playback = session.playback();
    connect(timeline_, &Timeline::requestChosen, this, [this](RequestIndex index) {
        session_.playback().pause();
        session_.goTo(index);
    });
    connect(&session, &Session::resultChanged, this, [this] {
        timeline_->setRun(session_.shownRun());
        presentPosition();
    });
    connect(&session, &Session::themeChanged, this,
            [this] { timeline_->setTheme(session_.theme()); });
    connect(&session, &Session::answerHiddenChanged, this, [this] {
        timeline_->setHideAnswer(session_.prediction().enabled());
        presentPosition();
    });
    connect(&playback, &Playback::stepChanged, this, &TransportBar::presentPosition);
    connect(&playback, &Playback::momentChanged, this, &TransportBar::presentPosition);
    connect(&playback, &Playback::playingChanged, this, &TransportBar::presentPlaying);
    presentPlaying();
}

void TransportBar::fillMenu(QMenu& menu) {
    menu.addActions({play_, playBack_, stepForward_, stepBack_, costly_});
    addCommand(menu, tr("Go to &Start"), {"Alt+Home"}, [this] { session_.goTo(0); });
    addCommand(menu, tr("Go to &End"), {"Alt+End"}, [this] {
        if (session_.playback().step())
            session_.goTo(session_.shownRun()->recording->runLength() - 1);
    });
    addCommand(menu, tr("Go to &Warp…"), {"Ctrl+J"}, [this] { chooseWarp(); });
    menu.addSeparator();
    QMenu* units = menu.addMenu(tr("Step Si&ze"));
    for (int index = 0; index < unit_->count(); ++index) {
        addCommand(*units, unit_->itemText(index), QString("Alt+%1").arg(index + 1),
                   [this, index] { unit_->setCurrentIndex(index); });
    }
    addCommand(menu, tr("F&aster"), {"Ctrl+."}, [this] { stepChoice(*speed_, 1); });
    addCommand(menu, tr("Sl&ower"), {"Ctrl+,"}, [this] { stepChoice(*speed_, -1); });
    addSwitch(menu, tr("&Loop"), {}, [this](bool on) { session_.playback().setLooping(on); });
    addCommand(menu, tr("Zoom Timeline &In"), {}, [this] { timeline_->zoomBy(4); });
    addCommand(menu, tr("Zoom Timeline O&ut"), {}, [this] { timeline_->zoomBy(0.25); });
}

void TransportBar::togglePlaying(Direction direction) {
    Playback& playback = session_.playback();
    if (session_.answerHidden())
        session_.prediction().reveal();
    else if (playback.playing() &&
             (direction == Direction::Forward || playback.direction() == direction))
        playback.pause();
    else
        playback.play(direction);
}

void TransportBar::step(Direction direction) {
    Playback& playback = session_.playback();
    if (session_.answerHidden() && direction == Direction::Forward)
        session_.prediction().reveal();
    else if (session_.prediction().enabled() && direction == Direction::Forward && playback.step())
        session_.goToNext(unlikeThoseUpTo(*playback.run()->recording, session_.position()),
                          session_.position() + 1,
                          tr("The other requests are like those that you have seen. Change a "
                             "slider or a toggle for a new question."));
    else if (session_.answerHidden() && session_.position() > 0)
        session_.goTo(session_.position() - 1);
    else
        playback.stepOnce(direction);
}

QWidget* TransportBar::makeButtons() {
    stepBack_->setIcon(themedIcon("step-back"));
    stepForward_->setIcon(themedIcon("step-forward"));
    costly_->setIcon(themedIcon("costly", &Theme::miss));
    auto* buttons = new QWidget;
    QHBoxLayout* row = rowIn(buttons, {}, 2);
    for (QAction* action : {playBack_, stepBack_, play_, stepForward_, costly_}) {
        QToolButton* button = buttonForAction(action);
        button->setIconSize({22, 22});
        if (action == play_) {
            button->setProperty("role", "play");
            button->setFixedSize(40, 40);
        }
        row->addWidget(button);
    }
    for (const double speed : kSpeeds)
        speed_->addItem(QString::number(speed) + "×", speed);
    speed_->setCurrentIndex(speed_->findData(1.0));
    for (const char* name : kUnitNames)
        unit_->addItem(name);
    for (QComboBox* box : {speed_, unit_}) {
        row->addSpacing(4);
        row->addWidget(box);
    }
    connect(speed_, &QComboBox::currentIndexChanged, this,
            [this](int index) { session_.playback().setSpeed(kSpeeds[index]); });
    connect(unit_, &QComboBox::currentIndexChanged, this,
            [this](int index) { session_.playback().setUnit(static_cast<StepUnit>(index)); });
    return buttons;
}

QWidget* TransportBar::makeStatus() {
    auto* status = new QWidget;
    status->setFixedWidth(kStatusWidth);
    nameWidget(*status_, tr("Position"));
    status_->setIndent(6);
    // A fixed size keeps each new text from laying out the whole window again.
    status_->setFixedSize(kStatusWidth, 18);
    warp_->setToolTip(tr("Choose any SM, block or warp"));
    QVBoxLayout* column = columnIn(status);
    column->addWidget(status_);
    column->addWidget(warp_, 0, Qt::AlignLeft);
    connect(warp_, &QPushButton::clicked, this, &TransportBar::chooseWarp);
    return status;
}

void TransportBar::goToCostlyRequest() {
    session_.playback().pause();
    session_.goToNext(CostlierThanIdeal(), session_.position() + 1,
                      tr("No request of this run costs more than its ideal."));
}

void TransportBar::chooseWarp() {
    if (!session_.playback().step())
        return;
    session_.playback().pause();
    auto* chooser = new WarpChooser(session_, this);
    chooser->setAttribute(Qt::WA_DeleteOnClose);
    chooser->open();
}

void TransportBar::presentPlaying() {
    const Playback& playback = session_.playback();
    play_->setIcon(themedIcon(playback.playing() ? "pause" : "play", &Theme::onAccent));
    const bool backwards = playback.playing() && playback.direction() == Direction::Back;
    playBack_->setIcon(themedIcon("play-back", backwards ? &Theme::accent : &Theme::text));
}

void TransportBar::presentPosition() {
    const Playback& playback = session_.playback();
    const Step* step = playback.step();
    warp_->setVisible(step != nullptr);
    if (!step) {
        status_->setText(tr("No requests"));
        return;
    }
    timeline_->setPosition(step->index, playback.fraction());
    const Run& run = *playback.run();
    const bool more = run.preview || run.report.sampled();
    QString text = tr("Request %1 of %2%3")
                       .arg(compactCount(step->index + 1), compactCount(run.recording->runLength()),
                            more ? "+" : "");
    if (playback.fraction() < 1 && !session_.answerHidden())
        text += " · " + playback.stage()->name;
    status_->setText(status_->fontMetrics().elidedText(text, Qt::ElideRight, kStatusWidth - 6));
    const Issuer& issuer = step->record.issuer;
    warp_->setText(
        tr("SM %1 · block %2 · warp %3").arg(issuer.sm).arg(issuer.block).arg(issuer.warp));
}

} // namespace warpscope
