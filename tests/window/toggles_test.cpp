#include "tests/support/test.h"
#include "tests/window/window_driver.h"

#include "app/window/controls/parameter_slider.h"
#include "app/window/controls/toggle_control.h"
#include "app/window/dialogs/gpu_card.h"
#include "app/window/panels/inputs_panel.h"
#include "app/window/panels/toggle_bar.h"
#include "views/widgets/scene_widget.h"

#include <QComboBox>
#include <QSlider>
#include <QTreeWidget>

using namespace warpscope;

class TogglesTest : public QObject {
    Q_OBJECT

private slots:
    void firstStartPlaysALocalArrayOnAK40() {
        WindowDriver user;
        QCOMPARE(user.session().run()->machine.gpu->name, "Tesla K40");
        QVERIFY(user.playback().playing());
        QCOMPARE(user.figure("cost").value, "32");
        for (const char* toggle : {"L1 split", "Bank mode", "dlcm"})
            QVERIFY2(user.find<ToggleControl>(toggle).isEnabled(), toggle);
    }

    // The second turn reads the same 32 KB again. All of it fits in 48 KB, and under half in 16.
    void theFirstExampleNeedsTheLargerL1() {
        WindowDriver user;
        const auto hits = [&] {
            return user.session().run()->report.counters().of(Space::Local).traffic.l1HitSectors;
        };
        const std::uint64_t inSmallL1 = hits();
        user.click("L1 split 48 / 16");
        QCOMPARE(2 * hits(),
                 user.session().run()->report.counters().of(Space::Local).demand.sectors);
        QVERIFY(2 * inSmallL1 < hits());
    }

    void typingShowsOneLineOrThirtyTwoAnimated() {
        WindowDriver user;
        auto& scene = user.find<SceneWidget>();
        user.playback().pause();
        for (const auto& [text, lines] :
             {std::pair{"LocalArray[0]", 1U}, std::pair{"LocalArray[threadIdx.x]", 32U}}) {
            user.typeOver(text);
            QCOMPARE(scene.input().step->outcome.lines.size(), lines);
            QCOMPARE(user.figure("cost").value, QString::number(lines));
            QCOMPARE(user.session().run()->machine.gpu->arch, "sm_35");
            QVERIFY(user.playback().moving());
            const QImage early = scene.grab().toImage();
            QTRY_VERIFY(scene.grab().toImage() != early);
        }
    }

    void eachToggleChangesACaseThatItShould_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("counter");
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        // 32 lines are 128 sectors, of which 32 are wanted.
        QTest::newRow("dlcm") << "a[threadIdx.x * 32]\n//@ arch sm_35\n"
                              << "dlcm ca"
                              << "l2_read"
                              << "32"
                              << "128";
        // Rows of 66 words put lanes t and t + 16 in one 32-bit bank; 33 doubles part them all.
        QTest::newRow("banks")
            << "__shared__ double t[32][33];\nt[threadIdx.x][0]\n//@ arch sm_35\n"
            << "Bank mode 64-bit"
            << "wavefronts"
            << "2"
            << "1";
        // 32 KB read twice: LRU keeps none of it in 16 KB, and all of it in 48.
        QTest::newRow("split") << "for (int p = 0; p < 2; ++p) for (int k = 0; k < 256; ++k) "
                                  "LocalArray[k];\n//@ arch sm_35\n"
                               << "L1 split 48 / 16"
                               << "l1_hit_rate"
                               << "0%"
                               << "50%";
    }

    void eachToggleChangesACaseThatItShould() {
        QFETCH(QString, text);
        QFETCH(QString, command);
        QFETCH(QString, counter);
        QFETCH(QString, before);
        QFETCH(QString, after);
        WindowDriver user;
        user.open(text.toStdString());
        user.command("Go to End");
        QCOMPARE(user.figure(counter).total, before);
        const QImage picture = user.find<SceneWidget>().grab().toImage();

        user.click(command);
        QCOMPARE(user.figure(counter).total, after);
        QVERIFY(user.figure(counter).change.endsWith("was " + before));
        QVERIFY2(user.notice().contains(before + " → " + after), qPrintable(user.notice()));
        QVERIFY(user.find<SceneWidget>().grab().toImage() != picture);

        user.command("Undo");
        QCOMPARE(user.figure(counter).total, before);
        QCOMPARE(user.session().scenario().text, text.toStdString());
    }

    void theGpuChangesHowAnOffsetCoalesces() {
        WindowDriver user;
        user.open("a[threadIdx.x + 1]\n//@ arch sm_10\n");
        QCOMPARE(user.figure("cost").value, "32");
        user.choose("GPU", "sm_20");
        QCOMPARE(user.figure("cost").value, "2");
        user.choose("GPU", "sm_90");
        QCOMPARE(user.figure("cost").value, "5");
        QCOMPARE(user.figure("transactions").label, "Sectors");
    }

    void aSettingThatTheGpuLacksIsDisabledWithItsReason() {
        WindowDriver user;
        user.click("Bank mode 64-bit");
        user.choose("GPU", "sm_20");
        const auto& banks = user.find<ToggleControl>("Bank mode");
        QVERIFY(!banks.isEnabled());
        QVERIFY(banks.toolTip().contains("Kepler"));
        QVERIFY(!user.label("Problems").contains("Warning"));
    }

    void aToggleThatChangesNothingSaysWhyAndOffersACase_data() {
        QTest::addColumn<QString>("arch");
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("reason");
        QTest::newRow("banks") << "sm_35"
                               << "Switch Bank Mode"
                               << "shared memory alone";
        for (const char* arch : {"sm_20", "sm_35", "sm_90"}) {
            QTest::addRow("dlcm %s", arch) << arch << "Switch -dlcm"
                                           << "global loads";
            QTest::addRow("scheduler %s", arch) << arch << "greedy"
                                                << "order of the warps";
            QTest::addRow("split %s", arch) << arch << "Switch L1 Split"
                                            << "either size";
        }
        QTest::newRow("gpu") << "sm_80"
                             << "Newer GPU"
                             << "both GPUs";
    }

    void aToggleThatChangesNothingSaysWhyAndOffersACase() {
        QFETCH(QString, arch);
        QFETCH(QString, command);
        QFETCH(QString, reason);
        WindowDriver user;
        user.open("LocalArray[threadIdx.x]\n//@ arch " + arch.toStdString() + "\n");
        user.command(command);
        QVERIFY2(user.notice().contains(reason), qPrintable(user.notice()));
        user.click("See a case where it matters");
        QVERIFY2(user.notice().contains("→"), qPrintable(user.notice()));
    }

    void aDragOfASliderIsOneStepOfUndo() {
        WindowDriver user;
        user.open("a[threadIdx.x * stride]\n");
        auto& slider = user.find<QSlider>("stride");
        slider.setSliderDown(true);
        for (int step = 0; step < 3; ++step) {
            slider.setValue(slider.value() + 1);
            user.settle();
        }
        slider.setSliderDown(false);
        QCOMPARE(user.figure("cost").value, "16");
        user.command("Undo");
        QCOMPARE(user.figure("cost").value, "4");
        user.enter("Value of stride", "1000");
        QCOMPARE(user.figure("cost").value, "32");
    }

    void wideSlidersStopAtRoundValues() {
        const auto stops = sliderStopsOf({.value = 1000, .low = 256, .high = 1 << 20});
        QVERIFY(stops.size() < 64);
        for (const std::int64_t value : {256, 1000, 1024, 1536, 1 << 20})
            QVERIFY(std::binary_search(stops.begin(), stops.end(), value));
    }

    void theLaunchAndArrayRowsEditTheText() {
        WindowDriver user;
        user.open("a[threadIdx.x * 2]\n");
        user.enter("Block", "32x4");
        user.enter("Grid", "2");
        QCOMPARE(user.figure("requests").total, "8");
        user.enter("Grid", "none");
        QCOMPARE(user.figure("requests").total, "8");
        user.choose("Type of a", "double");
        QCOMPARE(user.figure("cost").value, "16");
        user.choose("Cache operator of a", "cg");
        QCOMPARE(user.figure("l1_hit_rate").total, "0%");
        user.choose("Type of a", "float");
        user.choose("Space of a", "shared");
        QCOMPARE(user.figure("cost").label, "wavefronts, ideal 1");
        QCOMPARE(user.figure("cost").value, "2");
        QVERIFY(!shapeFromText("0") && !shapeFromText("1,2,3,4") && !shapeFromText("-1"));
    }

    void thePickerChoosesAmongKernels() {
        WindowDriver user;
        user.open("__global__ void dense(float* a) { a[threadIdx.x] = 0; }\n"
                  "__global__ void sparse(float* a) { a[threadIdx.x * 8] = 0; }\n");
        user.choose("Kernel", "sparse");
        QCOMPARE(user.figure("cost").value, "32");
        user.choose("Kernel", "dense");
        QCOMPARE(user.figure("cost").value, "4");
    }

    void aUsersGpuFileJoinsTheListAndTheCard() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("my gpu.json");
        QFile file(path);
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write(QByteArray::fromStdString(
                       test::readFile(test::projectPath("resources/gpus/sm_35.json")))
                       .replace("Tesla K40", "My Board"));
        file.close();
        WindowDriver user;
        user.find<ToggleBar>().useGpuFile(path);
        user.settle();
        QVERIFY2(user.find<QComboBox>("GPU").currentText().contains("My Board"),
                 qPrintable(user.label("Problems")));
        user.command("GPU Card");
        const auto* table = user.find<GpuCard>().findChild<QTreeWidget*>();
        QVERIFY(!table->findItems("documented", Qt::MatchExactly, 2).isEmpty());
    }
};

WARPSCOPE_TEST(TogglesTest)
#include "toggles_test.moc"
