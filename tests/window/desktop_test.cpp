#include "app/window/first_start.h"
#include "tests/support/test.h"
#include "tests/window/window_driver.h"

#include "app/window/file_commands.h"
#include "app/window/run_window.h"
#include "app/window/session/log.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QSplitter>
#include <QTextBrowser>

using namespace warpscope;

class DesktopTest : public QObject {
    Q_OBJECT

    QString write(const QString& name, const QByteArray& bytes) {
        QSaveFile file(folder_->filePath(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(bytes) < 0 || !file.commit())
            throw std::runtime_error("cannot write " + name.toStdString());
        return file.fileName();
    }

    static std::string read(const QString& path) { return test::readFile(path.toStdU16String()); }

    std::unique_ptr<QTemporaryDir> folder_;

private slots:
    void init() { folder_ = std::make_unique<QTemporaryDir>(); }

    void savingKeepsLineEndsAndOddSpaces() {
        const QString path = write("k.cu", "// a\xc2\xa0note\r\na[tid]\r\n");
        WindowDriver user;
        QVERIFY(user.opens(path));
        user.settle();
        user.click("dlcm cg");
        QVERIFY(user.window().isWindowModified());
        user.command("Save");
        QVERIFY(!user.window().isWindowModified());
        QCOMPARE(read(path), "// a\xc2\xa0note\r\na[tid]\r\n//@ dlcm cg\r\n");
        QCOMPARE(QDir(folder_->path()).entryList(QDir::Files | QDir::Hidden), QStringList{"k.cu"});
    }

    void failuresAreToldAndLoseNothing() {
        WindowDriver user;
        user.answerNextQuestion(QMessageBox::Ok);
        QVERIFY(!user.opens(folder_->filePath("absent.cu")));
        QVERIFY(user.lastQuestion().contains("absent.cu"));
        user.typeOver("b[0]");
        user.answerNextQuestion(QMessageBox::Ok);
        QVERIFY(!user.savesAs(folder_->filePath("no/such/folder.cu")));
        QVERIFY(user.lastQuestion().contains("not saved"));
        QVERIFY(user.window().isWindowModified());
    }

    void changesAreNotLostWithoutAQuestion() {
        const QString path = write("k.cu", "a[tid]");
        WindowDriver user;
        QVERIFY(user.opens(path));
        user.typeOver("b[0]");
        user.answerNextQuestion(QMessageBox::Cancel);
        QVERIFY(!user.window().close());
        user.answerNextQuestion(QMessageBox::Cancel);
        user.command("Next Lesson");
        QCOMPARE(user.session().scenario().text, "b[0]");
        user.answerNextQuestion(QMessageBox::Save);
        QVERIFY(user.window().close());
        QCOMPARE(read(path), "b[0]");
    }

    void togglingABuiltInExampleAsksNothing() {
        WindowDriver user;
        user.click("dlcm ca");
        user.answerNextQuestion(QMessageBox::Cancel);
        QVERIFY(user.window().close());
    }

    void undoRunsAcrossTextAndToggles() {
        WindowDriver user;
        user.open("a[tid]\n");
        user.click("dlcm cg");
        user.typeOver("b");
        user.command("Undo");
        QCOMPARE(user.session().run()->scenario.text, "a[tid]\n//@ dlcm cg\n");
        user.command("Undo");
        QCOMPARE(user.session().run()->machine.dlcm, Dlcm::Ca);
        user.command("Redo");
        QVERIFY(user.find<QAbstractButton>("dlcm cg").isChecked());
    }

    void flagsBecomeDirectivesThatTogglesCanChange() {
        WindowDriver user;
        OpenedInput input{{.text = "a[tid]\n"}};
        input.scenario.overrides.settings.arch = "sm_20";
        user.window().start({input});
        user.settle();
        QCOMPARE(user.session().run()->machine.gpu->arch, "sm_20");
        user.choose("GPU", "sm_70");
        QCOMPARE(user.session().run()->machine.gpu->arch, "sm_70");
    }

    void aDroppedFileOpens() {
        WindowDriver user;
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(write("dropped.cu", "a[tid * 8]"))});
        QDragEnterEvent enter({}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&user.window(), &enter);
        QCoreApplication::sendEvent(&user.window(), &drop);
        QTRY_COMPARE(user.session().document().name(), "dropped.cu");
    }

    void aFileThatChangesOnDiskIsReloadedUnlessItWasEdited() {
        WindowDriver user;
        QVERIFY(user.opens(write("k.cu", "a[0]")));
        for (const char* text : {"a[1]", "a[2]"}) {
            write("k.cu", text);
            QTRY_COMPARE(user.session().scenario().text, text);
        }
        user.typeOver("mine[0]");
        write("k.cu", "a[3]");
        QTRY_VERIFY(user.notice("File notice").contains("changed on disk"));
        QCOMPARE(user.session().scenario().text, "mine[0]");
        user.click("Load the file's text");
        QCOMPARE(user.session().scenario().text, "a[3]");
        user.command("Undo");
        QCOMPARE(user.session().scenario().text, "mine[0]");
    }

    void unsavedTextSurvivesAKillButIsNotTakenFromALiveWindow() {
        const QDir copies(folder_->filePath("recovery"));
        {
            WindowDriver killed(folder_->path());
            killed.typeOver("precious[0]");
            const auto copied = [&] {
                const QFileInfoList files = QDir(copies.path()).entryInfoList({"*.json"});
                return !files.isEmpty() &&
                       read(files[0].filePath()).find("precious[0]") != std::string::npos;
            };
            QTRY_VERIFY(copied());
            WindowDriver neighbour(folder_->path());
            QCOMPARE(neighbour.session().scenario().text, kFirstExample);
        }
        {
            WindowDriver next(folder_->path());
            QVERIFY(next.session().scenario().text.starts_with("precious[0]"));
            QVERIFY(next.notice("File notice").contains("recovered"));
            next.answerNextQuestion(QMessageBox::Discard);
            QVERIFY(next.window().close());
        }
        QVERIFY(copies.isEmpty());
    }

    void theLayoutLookAndRecentFilesAreRemembered() {
        const QString path = write("a&b.cu", "a[tid]");
        {
            WindowDriver first(folder_->path());
            first.window().resize(1280, 720);
            first.settle();
            first.find<QSplitter>("Columns").setSizes({440, 562, 276});
            for (const char* command : {"Dark Theme", "Zoom In", "Caches"})
                first.command(command);
            QVERIFY(first.opens(path));
            QVERIFY(first.window().close());
        }
        WindowDriver second(folder_->path());
        QVERIFY(second.session().theme().isDark());
        QCOMPARE(second.session().view(), View::Caches);
        second.open("a[tid]");
        QCOMPARE(second.editor().font().pixelSize(), 15);
        // The offscreen display is too small for the window to come back at that size.
        second.window().resize(1280, 720);
        QTRY_COMPARE(second.find<QSplitter>("Columns").sizes().front(), 440);
        auto& recent = second.find<QMenu>("Open Recent");
        emit recent.aboutToShow();
        recent.actions().front()->trigger();
        QCOMPARE(second.session().document().path(), path);
        second.command("Dark Theme");
    }

    void theLogRecordsWhatWasOpened() {
        const QString path = MainWindow::logPathIn(folder_->path());
        startLog(path);
        WindowDriver user;
        QVERIFY(user.opens(write("logged.cu", "a[0]")));
        QVERIFY(read(path).find("logged.cu") != std::string::npos);
    }

    void theGlossaryIsSearched() {
        WindowDriver user;
        user.command("Glossary");
        user.enter("Search the glossary", "wavefront");
        QVERIFY(user.find<QTextBrowser>("Definitions").toPlainText().startsWith("Wavefront"));
    }

    void everyControlHasANameAndEveryKeyOneCommand() {
        WindowDriver user;
        user.open("a[tid * stride]");
        for (const QWidget* widget : user.window().centralWidget()->findChildren<QWidget*>()) {
            const bool control = qobject_cast<const QAbstractButton*>(widget) ||
                                 qobject_cast<const QComboBox*>(widget) ||
                                 qobject_cast<const QLineEdit*>(widget) ||
                                 widget->inherits("QSlider");
            QVERIFY2(!control || !widget->isVisible() || !widget->accessibleName().isEmpty(),
                     widget->metaObject()->className());
        }
        QSet<QKeySequence> keys;
        for (const QAction* action : user.window().actions()) {
            for (const QKeySequence& key : action->shortcuts()) {
                QVERIFY2(!keys.contains(key), qPrintable(key.toString()));
                keys << key;
            }
        }
        QVERIFY(keys.contains(QKeySequence::Save));
    }
};

WARPSCOPE_TEST(DesktopTest)
#include "desktop_test.moc"
