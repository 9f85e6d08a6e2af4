#include "app/window/controls/notice_bar.h"
#include "app/window/session/toggle_effects.h"
#include "tests/support/test.h"
#include "tests/window/window_driver.h"
#include "views/export/run_notes.h"

#include <QLineEdit>

using namespace warpscope;

class FirstMinuteTest : public QObject {
    Q_OBJECT

private slots:
    void everyToggleChangesTheFirstExample() {
        for (const char* command :
             {"Switch L1 Split", "Switch Bank Mode", "Switch -dlcm", "Newer GPU"}) {
            WindowDriver user;
            user.command(command);
            QVERIFY2(user.notice().startsWith("With "), qPrintable(user.notice()));
        }
    }

    void theGuideStaysAwayOnceDismissed() {
        const QTemporaryDir state;
        {
            WindowDriver user(state.path());
            QVERIFY(user.notice("Guide").startsWith("1 of 4"));
            user.click("Next");
            QVERIFY(user.notice("Guide").startsWith("2 of 4"));
            user.find<NoticeBar>("Guide").findChild<QAbstractButton*>("Dismiss")->click();
        }
        QCOMPARE(WindowDriver(state.path()).notice("Guide"), "");
    }

    void nothingHasComeFromDramWhileLanesNameTheirWords() {
        WindowDriver user;
        user.command("Reduce Motion");
        user.open("a[lane];\nb[lane];");
        user.click("Step Forward");
        QCOMPARE(user.playback().stage()->kind, Stage::Kind::Find);
        QCOMPARE(user.figure("At DRAM").value, "128 B");
        user.playback().finishRequest();
        QCOMPARE(user.figure("At DRAM").value, "256 B");
    }

    // The second store finds its lines in L1, which is no hit in the profilers' sense.
    void anExportStatesNoHitRateThatTheWindowDoesNot() {
        WindowDriver user;
        user.open("a[32 * lane];\na[32 * lane] = 0;");
        QCOMPARE(user.figure("l1_hit_rate").total, "0%");
        user.session().goTo(1);
        const Run& run = *user.session().run();
        for (const DrawingNotes& notes :
             {notesOfRun(run), notesOfRequest(run, *user.playback().step())}) {
            for (const StatedCounter& counter : notes.counters)
                QVERIFY(counter.label != "L1 hit rate" || counter.value == "0%");
        }
    }

    void aSmallGridHoldsOnlyItsOwnWarps() {
        WindowDriver user;
        user.open("a[i];\n//@ block 256");
        QCOMPARE(user.figure("occupancy").total, "8 of 64");
    }

    void aCoursesInstructionsAreNoDirectives() {
        WindowDriver user;
        user.open("//@@ Insert code here\na[i];\n//@ block 64");
        QVERIFY(user.editor().document()->firstBlock().isVisible());
        QCOMPARE(user.editor().directiveCount(), 1);
    }

    void aFileThatNamesNoGpuKeepsTheChosenOne() {
        WindowDriver user;
        user.session().toggle("arch", "sm_20");
        user.settle();
        user.session().open({.text = "a[i];\n"}, "plain.cu");
        user.settle();
        QCOMPARE(user.session().run()->machine.gpu->arch, "sm_20");
        QCOMPARE(user.session().document().text(), "a[i];\n");
    }

    void predictSkipsRequestsThatWereAskedAlready() {
        WindowDriver user;
        user.open("a[i];\nb[8 * i];\n//@ block 256\n//@ scheduler round-robin");
        user.command("Predict");
        user.click("Step Forward");
        user.click("Step Forward");
        QCOMPARE(user.session().position(), 8U);
    }

    void theWindowAsksForAGuessThatDecidesACost() {
        WindowDriver user;
        user.open("__global__ void k(float* out, const float* x, int d) {\n    out[threadIdx.x] = "
                  "x[threadIdx.x * d];\n}\n");
        QTRY_VERIFY(user.window().findChild<QLineEdit*>("Value of d") != nullptr);
        user.enter("Value of d", "2");
        QVERIFY(user.session().document().text().find("//@ param d = 2") != std::string::npos);
        QTRY_VERIFY(user.find<QWidget>("Guesses that decide the cost").isHidden());
    }

    void theWorkingFollowsTheRequestInView() {
        WindowDriver user;
        user.open("for (int s = 1; s < 8; s *= 2)\n    tile[2 * s * lane];");
        user.session().goTo(2);
        QTRY_VERIFY(
            user.label("Working").contains("tile[2 * s * lane] = tile[2 * 4 * 3] = tile[24]"));
        QVERIFY(user.label("Working").contains("byte 24 × 4 = 96"));
        QVERIFY(user.label("Working").contains("bank 24"));
    }
};

WARPSCOPE_TEST(FirstMinuteTest)
#include "first_minute_test.moc"
