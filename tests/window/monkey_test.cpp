// Acts at random while simulations run. WARPSCOPE_MONKEY_ACTIONS makes it longer, and
// WARPSCOPE_MONKEY_SEED takes it another way.

#include "tests/support/test.h"
#include "tests/window/window_driver.h"

#include "app/platform/open_input.h"
#include "app/window/file_commands.h"
#include "app/window/whatif/what_if_panel.h"
#include "model/scenario/lessons.h"
#include "tests/window/process_memory.h"
#include "views/widgets/scene_widget.h"
#include "views/widgets/timeline.h"

#include <QComboBox>
#include <QDialog>
#include <QPushButton>
#include <QSlider>

#include <random>

using namespace warpscope;

namespace {

constexpr int kQuickMonkeyActions = 375;
constexpr int kActionsBetweenChecks = 25;
/// Memory is measured after each. The first fills the caches of fonts, styles and pictures.
constexpr int kMonkeyRounds = 5;
/// Those caches are bounded, but a short round leaves about 10 MB of them to fill.
constexpr std::int64_t kMostHeapGrowth = 24 << 20;
constexpr std::int64_t kMostResidentGrowth = 48 << 20;

constexpr std::array kMonkeyCommands{"Undo",
                                     "Redo",
                                     "Select All",
                                     "Cut",
                                     "Paste",
                                     "Newer GPU",
                                     "Older GPU",
                                     "Switch L1 Split",
                                     "Switch Bank Mode",
                                     "Switch -dlcm",
                                     "Play or Pause",
                                     "Play Backwards",
                                     "Step Forward",
                                     "Step Back",
                                     "Next Costly Request",
                                     "Go to End",
                                     "Go to Start",
                                     "Faster",
                                     "by stage",
                                     "by request",
                                     "by barrier",
                                     "by warp",
                                     "Loop",
                                     "Journey",
                                     "Array",
                                     "Caches",
                                     "Warps",
                                     "Overview",
                                     "Accesses",
                                     "Present",
                                     "Predict",
                                     "Zoom In",
                                     "Zoom Out",
                                     "Reduce Motion",
                                     "Cancel the Run",
                                     "Run Again",
                                     "Show or Fold Directives",
                                     "greedy",
                                     "Compare",
                                     "Sweep",
                                     "Advise",
                                     "Refine While Idle",
                                     "Lessons",
                                     "GPU Card",
                                     "Zoom Timeline In",
                                     "Go to This Line's Requests"};
constexpr std::array kMonkeyPhrases{"a[tid * n];",
                                    "tile[lane][0] = 1;",
                                    "LocalArray[i];",
                                    "__syncthreads();",
                                    "[",
                                    "]",
                                    "}",
                                    "//@ grid 4000",
                                    "/*",
                                    "for (int k = 0; k < 999; ++k) ",
                                    "constants[tid % 3];",
                                    "b[1 / 0]"};
constexpr std::array kMonkeyTraces{"patterns.csv", "saxpy.trace", "particles_mem_trace.txt",
                                   "transpose"};
constexpr std::array kMonkeyKeys{Qt::Key_Backspace, Qt::Key_Delete, Qt::Key_Return, Qt::Key_Up,
                                 Qt::Key_Down,      Qt::Key_End,    Qt::Key_Tab};

class Monkey {
public:
    Monkey(WindowDriver& user, unsigned seed) : user_(user), random_(seed) {}

    void act() {
        const int kind = below(22);
        if (kind < 8)
            user_.find<QAction>(below(kRarely) == 0 ? "Dark Theme" : anyOf(kMonkeyCommands))
                .trigger();
        else if (kind < 10)
            QTest::keyClicks(&user_.editor(), anyOf(kMonkeyPhrases));
        else if (kind < 12)
            QTest::keyClick(&user_.editor(), anyOf(kMonkeyKeys));
        else if (kind < 14)
            dragIn(user_.find<Timeline>());
        else if (kind < 16)
            dragIn(below(2) == 0 ? *user_.find<SceneWidget>().surface()
                                 : *user_.editor().viewport());
        else if (kind < 17)
            user_.window().resize(1000 + below(900), 600 + below(480));
        else if (kind < 18)
            moveAControl();
        else if (kind < 19)
            turnTheWheel(*user_.find<SceneWidget>().surface());
        else if (kind < 20)
            cancelSomething();
        else
            user_.session().open(anyScenario());
        QTest::qWait(below(3));
    }

private:
    /// Restyling every widget takes as long as dozens of other actions.
    static constexpr int kRarely = 120;

    int below(std::size_t bound) {
        return static_cast<int>(random_() % std::max<std::size_t>(bound, 1));
    }

    template <typename Choices>
    const typename Choices::value_type& anyOf(const Choices& choices) {
        return choices[below(choices.size())];
    }

    QPoint anywhereIn(const QWidget& widget) {
        return {below(widget.width()), below(widget.height())};
    }

    Scenario anyScenario() {
        const int kind = below(5);
        if (kind == 0)
            return openInput(test::projectPath("samples/traces") / anyOf(kMonkeyTraces)).scenario;
        return kind < 3 ? anyOf(lessons()).scenario() : Scenario{anyOf(kMonkeyPhrases)};
    }

    /// Half the time it is a click.
    void dragIn(QWidget& widget) {
        QPoint point = anywhereIn(widget);
        QTest::mousePress(&widget, Qt::LeftButton, {}, point);
        for (int moves = 3 * below(2); moves > 0; --moves)
            QTest::mouseMove(&widget, point = anywhereIn(widget));
        QTest::mouseRelease(&widget, Qt::LeftButton, {}, point);
    }

    void turnTheWheel(QWidget& widget) {
        const QPointF point = anywhereIn(widget);
        QWheelEvent turn(point, widget.mapToGlobal(point), {}, {0, 120 * (below(9) - 4)}, {}, {},
                         Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(&widget, &turn);
    }

    void cancelSomething() {
        user_.closeDialogs();
        for (QPushButton* button : user_.window().findChildren<QPushButton*>()) {
            if (button->isVisible() && button->text() == "Cancel")
                button->click();
        }
    }

    void moveAControl() {
        QList<QWidget*> controls = user_.window().centralWidget()->findChildren<QWidget*>();
        controls.removeIf([](const QWidget* widget) {
            return !widget->isVisible() || widget->objectName() == "GPU" ||
                   !(widget->inherits("QSlider") || widget->inherits("QComboBox"));
        });
        if (!controls.isEmpty())
            QTest::keyClick(anyOf(controls), below(2) == 0 ? Qt::Key_Up : Qt::Key_Down);
    }

    WindowDriver& user_;
    std::mt19937 random_;
};

/// With the same small text in a window of the same size, and nothing running.
std::optional<ProcessMemory> memoryAtRest(WindowDriver& user) {
    user.closeDialogs();
    for (const char* mode : {"Present", "Predict"})
        user.find<QAction>(mode).setChecked(false);
    user.window().resize(1280, 720);
    user.open("LocalArray[threadIdx.x]\n//@ arch sm_35");
    // A page that is out of sight keeps the last run that it showed.
    for (const char* page : {"Compare", "Sweep", "Advise", "Accesses", "Journey"}) {
        user.command(page);
        for (const WhatIfPanel* panel : user.window().findChildren<WhatIfPanel*>()) {
            while (panel->busy())
                QTest::qWait(1);
        }
        if (QString(page) == "Compare")
            user.find<QPushButton>("Pin this run").click();
    }
    return measureProcessMemory();
}

} // namespace

class MonkeyTest : public QObject {
    Q_OBJECT

private slots:
    void nothingCrashesGoesStaleOrPilesUp() {
        const int actions =
            std::max(qEnvironmentVariableIntValue("WARPSCOPE_MONKEY_ACTIONS"), kQuickMonkeyActions);
        WindowDriver user;
        Session& session = user.session();
        std::vector<std::weak_ptr<const Run>> runs;
        connect(&session, &Session::resultChanged, &session, [&] {
            std::erase_if(runs, [](const std::weak_ptr<const Run>& run) { return run.expired(); });
            runs.emplace_back(session.latestRun());
        });
        memoryAtRest(user);

        Monkey monkey(user, qEnvironmentVariableIntValue("WARPSCOPE_MONKEY_SEED"));
        std::optional<ProcessMemory> warmedUp;
        qsizetype objects = 0;
        for (int round = 0; round < kMonkeyRounds; ++round) {
            for (int done = 0; done < actions / kMonkeyRounds; done += kActionsBetweenChecks) {
                for (int action = 0; action < kActionsBetweenChecks; ++action)
                    monkey.act();
                user.playback().pause();
                user.settle();
                const Run* drawn = user.find<SceneWidget>().input().run;
                QCOMPARE(drawn, session.shownRun().get());
                QVERIFY2(
                    !drawn || session.stale() || drawn->scenario.text == session.scenario().text,
                    qPrintable(QString("stale in round %1 after action %2").arg(round).arg(done)));
            }
            const std::optional<ProcessMemory> memory = memoryAtRest(user);
            if (round == 0) {
                warmedUp = memory;
                objects = user.window().findChildren<QObject*>().size();
            }
            if (!memory || !warmedUp)
                continue;
            qInfo("round %d: %.1f MB allocated, %.1f MB resident", round, memory->heapBytes / 1e6,
                  memory->residentBytes / 1e6);
            QVERIFY(memory->heapBytes - warmedUp->heapBytes < kMostHeapGrowth);
            QVERIFY(memory->residentBytes - warmedUp->residentBytes < kMostResidentGrowth);
        }

        const auto held = [&](const std::weak_ptr<const Run>& run) {
            return !run.expired() && run.lock()->scenario.text != session.scenario().text;
        };
        QCOMPARE(std::count_if(runs.begin(), runs.end(), held), 0);
        QVERIFY(user.window().findChildren<QObject*>().size() < objects * 5 / 4);
    }
};

WARPSCOPE_TEST(MonkeyTest)
#include "monkey_test.moc"
