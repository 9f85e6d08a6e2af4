// Acts at random while simulations run. WARPSCOPE_MONKEY_ACTIONS makes it longer, and
// WARPSCOPE_MONKEY_SEED takes it another way.

#include "tests/support/test.h"
#include "tests/window/window_driver.h"

#include "app/window/file_commands.h"
#include "model/analysis/lessons.h"
#include "views/widgets/scene_widget.h"
#include "views/widgets/timeline.h"

#include <QComboBox>
#include <QSlider>

#include <random>

using namespace warpscope;

namespace {

constexpr int kQuickMonkeyActions = 300;
constexpr int kActionsBetweenChecks = 25;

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
constexpr std::array kMonkeyKeys{Qt::Key_Backspace, Qt::Key_Delete, Qt::Key_Return, Qt::Key_Up,
                                 Qt::Key_Down,      Qt::Key_End,    Qt::Key_Tab};

class Monkey {
public:
    Monkey(WindowDriver& user, unsigned seed) : user_(user), random_(seed) {}

    void act() {
        const int kind = below(20);
        if (kind < 8)
            user_.find<QAction>(anyOf(kMonkeyCommands)).trigger();
        else if (kind < 10)
            QTest::keyClicks(&user_.editor(), anyOf(kMonkeyPhrases));
        else if (kind < 12)
            QTest::keyClick(&user_.editor(), anyOf(kMonkeyKeys));
        else if (kind < 14)
            clickIn(user_.find<Timeline>());
        else if (kind < 16)
            clickIn(below(2) == 0 ? *user_.find<SceneWidget>().surface()
                                  : *user_.editor().viewport());
        else if (kind < 17)
            user_.window().resize(1000 + below(900), 600 + below(480));
        else if (kind < 18)
            moveAControl();
        else
            user_.session().open(below(2) == 0 ? anyOf(lessons()).scenario()
                                               : Scenario{anyOf(kMonkeyPhrases)});
        QTest::qWait(below(3));
    }

private:
    int below(std::size_t bound) {
        return static_cast<int>(random_() % std::max<std::size_t>(bound, 1));
    }

    template <typename Choices>
    const typename Choices::value_type& anyOf(const Choices& choices) {
        return choices[below(choices.size())];
    }

    void clickIn(QWidget& widget) {
        QTest::mouseClick(&widget, Qt::LeftButton, {},
                          {below(widget.width()), below(widget.height())});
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
        connect(&session, &Session::resultChanged, &session,
                [&] { runs.emplace_back(session.latestRun()); });
        const qsizetype objects = user.window().findChildren<QObject*>().size();

        Monkey monkey(user, qEnvironmentVariableIntValue("WARPSCOPE_MONKEY_SEED"));
        for (int done = 1; done <= actions; ++done) {
            monkey.act();
            if (done % kActionsBetweenChecks != 0)
                continue;
            user.playback().pause();
            user.settle();
            const Run* drawn = user.find<SceneWidget>().input().run;
            QCOMPARE(drawn, session.shownRun().get());
            QVERIFY2(!drawn || session.stale() || drawn->scenario.text == session.scenario().text,
                     qPrintable(QString("stale after action %1").arg(done)));
        }

        user.open("LocalArray[threadIdx.x]");
        if (session.predicting())
            user.command("Predict");
        const auto held = [&](const std::weak_ptr<const Run>& run) {
            return !run.expired() && run.lock() != session.run();
        };
        // A view that is out of sight may keep the last run that it showed.
        QVERIFY(std::count_if(runs.begin(), runs.end(), held) <= 2);
        QVERIFY(user.window().findChildren<QObject*>().size() < objects * 5 / 4);
    }
};

WARPSCOPE_TEST(MonkeyTest)
#include "monkey_test.moc"
