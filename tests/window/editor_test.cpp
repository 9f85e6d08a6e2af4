#include "tests/support/test.h"
#include "tests/window/window_driver.h"

#include "app/window/dialogs/measured_dialog.h"
#include "app/window/editor/trace_list.h"
#include "app/window/file_commands.h"
#include "model/ptx/compiled_front_end.h"
#include "tests/support/toolkit.h"

#include <QClipboard>
#include <QLabel>
#include <QTextBlock>

using namespace warpscope;

namespace {

QStringList visibleLinesOf(const CodeEditor& editor) {
    QStringList lines;
    for (QTextBlock block = editor.document()->begin(); block.isValid(); block = block.next()) {
        if (block.isVisible())
            lines << block.text();
    }
    return lines;
}

} // namespace

class EditorTest : public QObject {
    Q_OBJECT

private slots:
    void aDirectiveTypedThroughAnInputMethodStaysInSight() {
        WindowDriver user;
        user.open("a[0];\n");
        user.editor().moveCursor(QTextCursor::End);
        for (const QChar letter : QString("//@ arch sm_20")) {
            QInputMethodEvent typed;
            typed.setCommitString(letter);
            QCoreApplication::sendEvent(&user.editor(), &typed);
            user.settle();
        }
        QCOMPARE(user.session().scenario().text, "a[0];\n//@ arch sm_20");
    }

    void directivesAreFoldedAndSafeFromTheKeys() {
        WindowDriver user;
        user.open("//@ arch sm_20\na[tid]\n//@ block 64\n");
        QCOMPARE(visibleLinesOf(user.editor()), QStringList{"a[tid]"});
        user.editor().setFocus();
        user.press(Qt::Key_Home, Qt::ControlModifier);
        user.press(Qt::Key_Backspace);
        user.press(Qt::Key_End, Qt::ControlModifier);
        user.press(Qt::Key_Delete);
        user.click("dlcm cg");
        user.press(Qt::Key_Semicolon);
        QCOMPARE(user.session().scenario().text,
                 "//@ arch sm_20\na[tid];\n//@ block 64\n//@ dlcm cg\n");
        user.click("Directives");
        QCOMPARE(visibleLinesOf(user.editor()).size(), 5);
    }

    void aDirectiveStaysInSightWhileItIsTypedOrWrong() {
        WindowDriver user;
        user.open("a[tid];\n");
        user.editor().setFocus();
        user.press(Qt::Key_End, Qt::ControlModifier);
        QTest::keyClicks(&user.editor(), "//@ block 64");
        user.settle();
        QVERIFY(visibleLinesOf(user.editor()).contains("//@ block 64"));
        user.open("a[tid];\n//@ arch sm_1234\n//@ block 64\n");
        QCOMPARE(visibleLinesOf(user.editor()), (QStringList{"a[tid];", "//@ arch sm_1234"}));
    }

    void pastingOverEverythingKeepsTheTogglesAlone() {
        WindowDriver user;
        user.open("__global__ void k(float* a) { a[0] = 1; }\n//@ buffer float a[4]\n//@ launch "
                  "k<<<1, 1>>>(a)\n//@ arch sm_20\n");
        user.command("Select All");
        user.command("Copy");
        QVERIFY(QGuiApplication::clipboard()->text().contains("//@ launch"));
        QGuiApplication::clipboard()->setText("b[tid]");
        user.command("Paste");
        QCOMPARE(user.session().scenario().text, "b[tid]\n//@ arch sm_20\n");
    }

    void brokenTextKeepsTheLastPictureDimmed() {
        WindowDriver user;
        user.open("a[tid * 2]");
        const RunPointer good = user.session().shownRun();
        user.editor().setFocus();
        user.press(Qt::Key_End);
        user.press(Qt::Key_Backspace);
        QVERIFY(user.session().stale());
        QCOMPARE(user.session().shownRun(), good);
        QVERIFY(user.label("Problems").startsWith("Error, line 1"));
        QVERIFY(user.label("Headline").startsWith("Line 1: "));
        QCOMPARE(user.editor().extraSelections().back().format.underlineStyle(),
                 QTextCharFormat::WaveUnderline);
        user.press(Qt::Key_BracketRight);
        QVERIFY(!user.session().stale());
        user.typeOver("a");
        QVERIFY(user.session().stale() && user.playback().step());
        QCOMPARE(user.label("Headline"), "This text makes no memory request");
    }

    void eachAccessHasABadgeThatLeadsToItsRequests() {
        WindowDriver user;
        user.open("/* é × */ a[tid];\nb[tid * 8] = c[tid * 2];\n");
        const auto badges = user.editor().badges();
        QCOMPARE(badges.size(), 3U);
        QCOMPARE(user.editor().cursorOver(badges[0].access->range).selectedText(), "a[tid]");
        QCOMPARE(badges[1].access->cost, 8);
        QCOMPARE(badges[2].access->cost, 2);
        QTest::mouseClick(user.window().windowHandle(), Qt::LeftButton, {},
                          user.editor().mapTo(&user.window(), badges[2].rect.center()));
        QCOMPARE(user.figure("cost").value, "8");

        QTextCursor inside = user.editor().cursorOver({2, 3, 2, 4});
        QTest::mouseClick(user.editor().viewport(), Qt::LeftButton, {},
                          user.editor().cursorRect(inside).center());
        QCOMPARE(user.figure("cost").value, "32");
    }

    void aWarningLeadsToItsRequest() {
        WindowDriver user;
        user.open("__shared__ float s[64];\ns[tid] = 1;\na[tid] = s[63 - tid];\n//@ block 64\n");
        auto& problems = user.find<QLabel>("Problems");
        const auto link = QRegularExpression("request:\\d+").match(problems.text());
        QVERIFY2(link.hasMatch(), qPrintable(problems.text()));
        emit problems.linkActivated(link.captured());
        QCOMPARE(user.playback().step()->request.space, Space::Shared);
        QCOMPARE(user.playback().step()->request.op, Op::Load);
        QVERIFY(user.label("Detail").contains("shows the warning"));
        user.press(Qt::Key_F5);
        QVERIFY(user.label("Detail").contains("Warning: "));
    }

    void aPastedKernelShowsItsErrorAndThenItsWorstAccess() {
        const QString hostCode = "\nint main() {" +
                                 QString("\n    puts(\"a line of host code\");").repeated(40) +
                                 "\n}\n";
        WindowDriver user;
        user.playback().pause();
        const int usualWidth = user.editor().width();
        const auto inSight = [&](const SourceRange& range) {
            return user.editor().viewport()->rect().contains(
                user.editor().cursorRect(user.editor().cursorOver(range)));
        };
        user.command("Select All");
        QGuiApplication::clipboard()->setText("__global__ void k(float* out, const float* in) {\n"
                                              "    float v = in[threadIdx.x;\n"
                                              "    if (threadIdx.x < 1024 && blockIdx.x < 1024 && "
                                              "warpSize) out[threadIdx.x * 32] = v;\n}" +
                                              hostCode);
        user.command("Paste");
        QVERIFY(user.label("Headline").startsWith("Line 2"));
        QVERIFY(inSight({2, 29, 2, 30}));
        QVERIFY(user.editor().width() > usualWidth);

        QTextCursor end(user.editor().document()->findBlockByNumber(1));
        end.movePosition(QTextCursor::EndOfBlock);
        end.movePosition(QTextCursor::Left);
        end.insertText("]");
        for (int turn = 0; turn < 5; ++turn)
            user.settle();
        QCOMPARE(user.figure("cost").value, "32");
        QVERIFY(inSight({3, 62, 3, 83}));

        user.command("Go to Start");
        QVERIFY(user.label("Detail").endsWith("worst access, at 32× its ideal."));
        emit user.find<QLabel>("Detail").linkActivated("worst");
        QCOMPARE(user.figure("cost").value, "32");
    }

    void aLongLineWrapsBeyondItsIndent() {
        WindowDriver user;
        user.open("        a[tid] = " + QString("b[tid] + ").repeated(20).toStdString() + "1;\n");
        const QTextBlock block = user.editor().document()->begin();
        QTextCursor start(block);
        start.setPosition(8);
        QTextCursor rest(block);
        rest.setPosition(block.layout()->lineAt(1).textStart());
        QVERIFY(user.editor().cursorRect(rest).top() > user.editor().cursorRect(start).top());
        QVERIFY(user.editor().cursorRect(rest).left() > user.editor().cursorRect(start).left());
    }

    void theCodeKeepsItsSizeThroughAChangeOfTheme() {
        WindowDriver user;
        user.command("Zoom In");
        const int pixels = user.editor().font().pixelSize();
        user.command("Dark Theme");
        QCOMPARE(user.editor().document()->defaultFont().pixelSize(), pixels);
    }

    void findWrapsAndReachesFoldedLines() {
        WindowDriver user;
        user.open("a[tid];\nb[tid];\n//@ block 64\n");
        user.command("Find");
        user.enter("Find", "TID");
        QCOMPARE(user.editor().textCursor().blockNumber(), 1);
        user.command("Find Next");
        QCOMPARE(user.editor().textCursor().blockNumber(), 0);
        user.enter("Find", "block");
        QVERIFY(!user.editor().folded());
        QCOMPARE(user.editor().textCursor().selectedText(), "block");
    }

    void newLinesKeepTheirIndentAndTabShiftsThem() {
        WindowDriver user;
        user.open("  if (tid) {");
        user.editor().setFocus();
        user.press(Qt::Key_End);
        user.press(Qt::Key_Return);
        user.press(Qt::Key_Backtab, Qt::ShiftModifier);
        user.press(Qt::Key_Tab);
        QCOMPARE(user.session().scenario().text, "  if (tid) {\n    ");
    }

    void markupInTheTextStaysText() {
        WindowDriver user;
        user.open("a[tid]\n//@ title <b>x</b> &amp; <img src=y>\n");
        QCOMPARE(user.label("Lesson"), "<b>x</b> &amp; <img src=y>");
    }

    void asCompiledShowsPtxOrSaysHowToGetIt() {
        const QTemporaryDir cache;
        qputenv("WARPSCOPE_CACHE", cache.path().toLocal8Bit());
        WindowDriver user;
        user.open("__global__ void k(float* a) {\n    a[threadIdx.x * 2] = 1;\n}\n");
        user.choose("Front end", "compiled by NVRTC");
        auto& ptx = user.find<CodeView>("PTX");
        QCOMPARE(ptx.isVisible(), test::canCompile());
        if (!test::canCompile()) {
            QVERIFY(user.label("Problems").contains("NVRTC"));
            return;
        }
        QCOMPARE(ptx.badges().size(), 1U);
        QVERIFY(ptx.cursorOver(ptx.badges()[0].access->range).selectedText().contains("st.global"));
        user.choose("Front end", "not optimised");
        QVERIFY(!ptx.isVisible());
    }

    void aTypedKernelEndsAsCompiledAtTheSameRequest() {
        const auto kernel = [](int stride) {
            return QString("__global__ void k(float* c, float* a) { int t = threadIdx.x; "
                           "c[t] = a[%1 * t] * a[%1 * t]; }\n"
                           "//@ buffer float a[4096]\n//@ buffer float c[128]\n"
                           "//@ launch k<<<1, 128>>>(c, a)\n")
                .arg(stride)
                .toStdString();
        };
        WindowDriver user;
        user.open(kernel(1));
        user.session().goTo(5);
        QObject watcher;
        connect(&user.session(), &Session::resultChanged, &watcher, [&] {
            // A draft may come first. It too is of the new text, and has one load a warp.
            QCOMPARE(user.session().shownRun()->scenario.text, kernel(8));
            QCOMPARE(user.session().shownRun()->recording->runLength(), 8U);
            QCOMPARE(user.session().position(), 5U);
        });
        user.session().applyEdit(kernel(8));
        user.settle();
        QCOMPARE(user.session().shownRun()->outline.compiler, test::usualFrontEnd());
        QCOMPARE(user.find<QComboBox>("Front end").currentText(), labelOf(test::usualFrontEnd()));
        QVERIFY(!user.find<CodeView>("PTX").isVisible());
        if (test::canCompile())
            user.click("Show PTX");
        QCOMPARE(user.find<CodeView>("PTX").isVisible(), test::canCompile());
    }

    void aTraceListsItsInstructionsAndItsArraysCanBeNamed() {
        const QTemporaryDir folder;
        QFile file(folder.filePath("run.csv"));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write("site,lane0,lane1\nnear,0x10000,0x10004\nfar,0x10000,0x10400\n");
        file.close();
        WindowDriver user;
        QVERIFY(user.opens(file.fileName()));
        user.settle();
        auto& list = user.find<TraceList>();
        QVERIFY(list.isVisible() && !user.editor().isVisible());
        QVERIFY(user.session().document().path().isEmpty());
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                          list.visualItemRect(list.topLevelItem(0)->child(1)).center());
        QCOMPARE(user.figure("cost").value, "2");

        user.enter("Name of " + QString::fromStdString(user.session().run()->report.arrays[0].name),
                   "table");
        QVERIFY(user.savesAs(folder.filePath("named.cu")));
        QVERIFY(user.opens(folder.filePath("named.cu")));
        user.settle();
        QCOMPARE(user.session().run()->report.arrays[0].name, "table");
    }

    void measuredFiguresStandBesideOurs() {
        const QTemporaryDir folder;
        QFile file(folder.filePath("profile.csv"));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write("\"ID\",\"Kernel Name\",\"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum\"\n"
                   "\"\",\"\",\"sector\"\n\"0\",\"k\",\"5\"\n");
        file.close();
        WindowDriver user;
        user.open(
            "__global__ void k(float* a) { a[threadIdx.x] = 1; }\n//@ grid 1\n//@ block 32\n");
        const MeasuredDialog dialog(user.session(), file.fileName(), nullptr);
        const auto* table = dialog.findChild<QTreeWidget*>();
        QCOMPARE(table->topLevelItemCount(), 1);
        const QTreeWidgetItem* row = table->topLevelItem(0)->child(0);
        QCOMPARE((QStringList{row->text(1), row->text(2), row->text(3)}),
                 (QStringList{"5", "4", "−20%"}));
    }
};

WARPSCOPE_TEST(EditorTest)
#include "editor_test.moc"
