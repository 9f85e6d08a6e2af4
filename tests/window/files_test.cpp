// The window never loses a byte of a user's file, or what another program wrote to it, unasked.

#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"
#include "tests/window/window_driver.h"

#include "app/platform/embedded_scenario.h"
#include "app/platform/output_file.h"
#include "app/window/file_commands.h"
#include "views/theme/qt_text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>

using namespace warpscope;
using namespace warpscope::test;

namespace {

const std::string kShiftJisText = "// \x93\xFA\x96\x7B\x8C\xEA\r\na[tid] // \x82\xA0\x82\xA2\n";

/// Returns once the window has copied this text for recovery.
void awaitRecoveryCopy(const ScratchFolder& state, const char* text) {
    const auto copied = [&] {
        const QFileInfoList files =
            QDir(qtPath(state.path() / "recovery")).entryInfoList({"*.json"});
        return !files.isEmpty() &&
               readFile(stdPath(files[0].filePath())).find(text) != std::string::npos;
    };
    QTRY_VERIFY(copied());
}

void replaceInEditor(WindowDriver& user, const QString& before, const QString& after) {
    user.session().applyEdit(
        qtText(user.session().scenario().text).replace(before, after).toStdString());
    user.settle();
}

/// Returns the question that saving asked, if any.
QString saveAnswering(WindowDriver& user, QMessageBox::StandardButton answer) {
    user.answerNextQuestion(answer);
    user.window().files().save();
    return user.lastQuestion();
}

} // namespace

class FilesTest : public QObject {
    Q_OBJECT

private slots:
    void savingKeepsUndecodableBytesOrAsks() {
        const ScratchFolder folder;
        const std::filesystem::path path = folder.write("k.cu", kShiftJisText);
        std::filesystem::create_hard_link(path, folder.path() / "twin.cu");
        WindowDriver user;
        QVERIFY(user.opens(qtPath(path)));
        QCOMPARE(saveAnswering(user, QMessageBox::Cancel), "");
        QCOMPARE(readFile(path), kShiftJisText);

        replaceInEditor(user, "tid", "2 * tid");
        QCOMPARE(saveAnswering(user, QMessageBox::Cancel), "");
        const std::string saved = "// \x93\xFA\x96\x7B\x8C\xEA\r\na[2 * tid] // \x82\xA0\x82\xA2\n";
        QCOMPARE(readFile(folder.path() / "twin.cu"), saved);

        replaceInEditor(user, "\uFFFD{", "{");
        QVERIFY(saveAnswering(user, QMessageBox::Cancel).contains("not UTF-8"));
        QCOMPARE(readFile(path), saved);
        QVERIFY(user.window().isWindowModified());
    }

    void savingOverAnothersChangeAsksFirst() {
        const ScratchFolder folder;
        WindowDriver user;
        const std::filesystem::path path = folder.write("k.cu", "a[0]");
        QVERIFY(user.opens(qtPath(path)));
        user.typeOver("mine[0]");
        folder.write("k.cu", "theirs[0]");
        QVERIFY(saveAnswering(user, QMessageBox::Cancel).contains("changed on disk"));
        QCOMPARE(readFile(path), "theirs[0]");
        QVERIFY(saveAnswering(user, QMessageBox::Save).contains("changed on disk"));
        QCOMPARE(readFile(path), "mine[0]");

        // Neither our own saving nor a change that was loaded is anything to ask about.
        QCOMPARE(saveAnswering(user, QMessageBox::Cancel), "");
        folder.write("k.cu", "b[0]\r\n");
        QTRY_COMPARE(user.session().scenario().text, "b[0]\n");
        QCOMPARE(saveAnswering(user, QMessageBox::Cancel), "");
        QCOMPARE(readFile(path), "b[0]\r\n");
    }

    void recoveredTextKeepsTheFilesBytesAndAsksIfItChanged_data() {
        QTest::addColumn<bool>("changed");
        QTest::newRow("untouched") << false;
        QTest::newRow("changed") << true;
    }

    void recoveredTextKeepsTheFilesBytesAndAsksIfItChanged() {
        QFETCH(bool, changed);
        const ScratchFolder folder;
        const std::filesystem::path path = folder.write("k.cu", kShiftJisText);
        {
            WindowDriver killed(qtPath(folder.path()));
            QVERIFY(killed.opens(qtPath(path)));
            replaceInEditor(killed, "a[", "mine[");
            awaitRecoveryCopy(folder, "mine[");
        }
        if (changed)
            folder.write("k.cu", "theirs[0]");
        WindowDriver next(qtPath(folder.path()));
        QCOMPARE(next.notice("File notice").contains("changed on disk"), changed);
        QCOMPARE(saveAnswering(next, QMessageBox::Cancel).contains("changed on disk"), changed);
        QCOMPARE(readFile(path),
                 changed ? "theirs[0]"
                         : "// \x93\xFA\x96\x7B\x8C\xEA\r\nmine[tid] // \x82\xA0\x82\xA2\n");
    }

    void aCopyThatTheFirstReleaseLeftIsRecovered() {
        const ScratchFolder folder;
        const QString path = qtPath(folder.write("k.cu", "a[0]"));
        const QJsonObject copy{{"format", 1},
                               {"text", "mine[0]"},
                               {"name", "k.cu"},
                               {"folder", qtPath(folder.path())},
                               {"path", path}};
        folder.write("recovery/old.json", QJsonDocument(copy).toJson().toStdString());
        WindowDriver user(qtPath(folder.path()));
        QVERIFY(saveAnswering(user, QMessageBox::Save).contains("may have changed"));
        QCOMPARE(readFile(stdPath(path)), "mine[0]");
    }

    void savingAnExportAsTextWritesTheFilesThatItCarried() {
        const ScratchFolder folder;
        const ScratchFolder elsewhere;
        const EmbeddedScenario embedded{
            .text = "#include \"../c.h\"\na[STEP * tid]\n",
            .files = {{{"c.h", "#define STEP 2\n"}}, {{{"", "../c.h"}, "c.h"}}}};
        const auto picture =
            folder.write("k.svg", "<svg>" + svgScenarioElement(embedded) + "</svg>");
        WindowDriver user;
        QVERIFY(user.opens(qtPath(picture)));
        user.settle();
        QVERIFY(user.savesAs(qtPath(elsewhere.path() / "k.cu")));
        user.settle();
        QCOMPARE(readFile(elsewhere.path() / "c.h"), "#define STEP 2\n");
        QCOMPARE(readFile(elsewhere.path() / "k.cu"), "#include \"c.h\"\na[STEP * tid]\n");
        QVERIFY(user.notice("File notice").contains("c.h"));
        QVERIFY(!user.session().latestRun()->failed());
    }

    void oneClickAllowsAHeadersFolderForGood() {
        const ScratchFolder folder;
        const std::filesystem::path header = folder.write("include/c.h", "#define STEP 2\n");
        const QString path = qtPath(folder.write("src/k.cu", "#include \"c.h\"\na[STEP * tid]\n"));
        WindowDriver user;
        QVERIFY(user.opens(path));
        user.settle();
        QVERIFY(user.label("Problems").contains("outside the folders"));
        QVERIFY(!user.label("Problems").contains("-I "));
        auto& problems = user.find<QLabel>("Problems");
        emit problems.linkActivated(
            QRegularExpression("allow:\\d+").match(problems.text()).captured());
        user.settle();
        QVERIFY(!user.session().latestRun()->failed());

        QVERIFY(user.opens(path));
        user.settle();
        QVERIFY(!user.session().latestRun()->failed());

        // The header is now one of the files that neither an export nor Save As may replace.
        QVERIFY_THROWS_EXCEPTION(ReplacesInputError, writeOutputFile(header, ""));
        user.answerNextQuestion(QMessageBox::Ok);
        QVERIFY(!user.savesAs(qtPath(header)));
        QCOMPARE(readFile(header), "#define STEP 2\n");
    }

    void aCopiedLinkOpensWithItsHeader() {
        const ScratchFolder folder;
        folder.write("step.h", "#define STEP 8\n");
        const std::string text = "#include \"step.h\"\na[STEP * i];\n//@ arch sm_90\n";
        qputenv("WARPSCOPE_SITE", "https://example.org/ws/");
        {
            WindowDriver lecturer;
            QVERIFY(lecturer.opens(qtPath(folder.write("k.cu", text))));
            lecturer.settle();
            lecturer.command("Copy Link");
        }
        qunsetenv("WARPSCOPE_SITE");
        QVERIFY(QGuiApplication::clipboard()->text().startsWith("https://example.org/ws/#s="));
        std::filesystem::remove(folder.path() / "step.h");

        WindowDriver student;
        student.command("Open Copied Link");
        QCOMPARE(student.session().scenario().text, text);
        QCOMPARE(student.session().run()->report.counters().total().demand.sectors, 32U);
    }
};

WARPSCOPE_TEST(FilesTest)
#include "files_test.moc"
