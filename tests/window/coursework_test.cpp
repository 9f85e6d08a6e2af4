#include "tests/support/test.h"
#include "tests/window/window_driver.h"

#include "app/window/panels/answer_row.h"
#include "app/window/panels/register_row.h"
#include "app/window/panels/targets_card.h"
#include "app/window/whatif/layout_form.h"
#include "model/scenario/directive_edits.h"
#include "model/scenario/lessons.h"

#include <QLabel>

using namespace warpscope;

class CourseworkTest : public QObject {
    Q_OBJECT

private slots:
    void targetsFollowTheText() {
        WindowDriver user;
        user.click("Lessons");
        user.enter("Search the lessons", "Turn the corner");
        QTRY_COMPARE(user.label("Targets met"), "TARGETS · 3 OF 4 MET");

        const QString starter = QString::fromStdString(user.session().document().text());
        const QString store = "out[x * N + y]";
        user.session().applyEdit(
            QString(starter)
                .replace(starter.indexOf(store), store.size(), "out[y * N + x]")
                .toStdString());
        QTRY_COMPARE(user.label("Targets met"), "TARGETS · 1 OF 4 MET");
        QVERIFY(user.label("Targets").contains("out[1] is"));

        user.click("Show the solution");
        QTRY_COMPARE(user.label("Targets met"), "TARGETS · ALL MET");
        QVERIFY(!user.label("Targets").contains("marked with the lecturer's"));
        user.session().applyEdit(QString(starter).replace(store, "out[y * N + x]").toStdString());
        QTRY_VERIFY(user.label("Targets").contains("marked with the lecturer's"));

        user.open("a[i]");
        QVERIFY(!user.find<TargetsCard>().isVisible());
    }

    void anAssignmentOffersNoLayoutsAndNoRegisters() {
        WindowDriver user;
        user.click("Lessons");
        user.enter("Search the lessons", "No room for padding");
        user.command("Layout");
        QTRY_VERIFY(user.label("Layout status").contains("yours to find"));
        QVERIFY(user.find<RegisterRow>().isHidden());
        QVERIFY(!user.find<LayoutForm>().isVisible());

        user.session().applyEdit(withoutDirective(user.session().document().text(), "hide"));
        QTRY_VERIFY(user.find<LayoutForm>().isVisible());
    }

    void predictAsksALessonsOwnQuestionInAViewOfTheLaunch() {
        WindowDriver user;
        user.open(findLesson("waves")->scenario().text);
        user.command("Predict");
        QVERIFY(user.label("Headline").startsWith("One block more"));
        QVERIFY(!user.find<AnswerRow>().isVisible());
        user.click("Reveal");
        QVERIFY(user.label("Detail").contains("µs in 2 waves"));
    }

    void predictScoresTheFirstAnswerToEachRequest() {
        WindowDriver user;
        user.open("a[2 * i];\nb[i + 1];");
        user.command("Predict");
        user.playback().seek(0);
        user.click("Answer 2");
        QCOMPARE(user.label("Headline"), "Not 2: 8 sectors, where 4 would do");
        QVERIFY(user.label("Detail").contains("the number of 128-byte lines"));

        user.playback().seek(1);
        user.enter("Your answer", "5");
        QVERIFY(user.label("Headline").startsWith("Right: 5 sectors"));
        user.playback().seek(0);
        user.click("Answer 8");
        QCOMPARE(user.label("Score"), "1 of 2 right");

        user.open("a[i]");
        QVERIFY(!user.find<QLabel>("Score").isVisible());
    }
};

WARPSCOPE_TEST(CourseworkTest)
#include "coursework_test.moc"
