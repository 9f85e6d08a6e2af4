#include "tests/support/test.h"
#include "tests/views/played.h"
#include "views/widgets/access_model.h"
#include "views/widgets/scene_widget.h"
#include "views/widgets/timeline.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QTableView>

using namespace warpscope;

class WidgetsTest : public QObject {
    Q_OBJECT

    using Played = test::Played;

    struct Shown {
        SharedSelection selection;
        SceneWidget widget{selection};

        Shown(const Played& played, View view) {
            widget.setView(view);
            widget.setStep(played.run, played.playhead);
            widget.resize(test::kSmallCentre);
            widget.grab();
        }

        QPoint centreOf(HitRegion::Kind kind, int skipped = 0) const {
            for (const HitRegion& region : widget.painted().regions) {
                if (region.kind == kind && skipped-- == 0)
                    return region.rect.center().toPoint();
            }
            return {};
        }
    };

    static void hover(QWidget* widget, QPointF at) {
        QMouseEvent event(QEvent::MouseMove, at, at, Qt::NoButton, Qt::NoButton, {});
        QApplication::sendEvent(widget, &event);
    }

    static void turnWheel(QWidget* widget, QPointF at, int notches) {
        QWheelEvent event(at, at, {}, {0, 120 * notches}, Qt::NoButton, {}, Qt::NoScrollPhase,
                          false);
        QApplication::sendEvent(widget, &event);
    }

private slots:
    void init() { QTest::failOnWarning(QRegularExpression(".*")); }

    void hoveringSelectsAndClickingPins() {
        Shown shown(Played("sm_90", "a[tid * 2]"), View::Journey);
        QWidget* surface = shown.widget.surface();
        hover(surface, shown.centreOf(HitRegion::Kind::Lane, 7));
        QCOMPARE(shown.selection.current().lanes, 1U << 7);
        QCOMPARE(shown.selection.current().memory->address % 512, 56);
        QTest::mouseClick(surface, Qt::LeftButton, {}, shown.centreOf(HitRegion::Kind::Lane, 7));
        hover(surface, {1, 1});
        QCOMPARE(shown.selection.current().lanes, 1U << 7);
        QTest::keyClick(surface, Qt::Key_Escape);
        QVERIFY(shown.selection.current().empty());
        QVERIFY(surface->accessibleDescription().contains("8 sectors, where 4 would do"));
    }

    void aClickOnALineThatHitAsksForItsFetcher() {
        Shown shown(Played("sm_20", "b[tid]; a[tid]; b[tid]; a[tid];", 3), View::Journey);
        const QSignalSpy chosen(&shown.widget, &SceneWidget::requestChosen);
        QTest::mouseClick(
            shown.widget.surface(), Qt::LeftButton, {},
            {test::kSmallCentre.width() - 30, shown.centreOf(HitRegion::Kind::Line).y()});
        QCOMPARE(chosen.size(), 1);
        QCOMPARE(chosen[0][0].value<RequestIndex>(), 1);
    }

    void controlsAndTheWheelChangeTheOptions() {
        Shown shown(Played("sm_90", "a[tid]; b[tid * 64];"), View::Array);
        const QImage before = shown.widget.surface()->grab().toImage();
        for (QComboBox* box : shown.widget.findChildren<QComboBox*>()) {
            if (box->accessibleName() == "Array")
                box->setCurrentText("b");
        }
        QCOMPARE(shown.widget.options().array, 1);
        QVERIFY(shown.widget.surface()->grab().toImage() != before);
        turnWheel(shown.widget.surface(), {100, 100}, 2);
        QCOMPARE(shown.widget.options().zoom, 2.0);

        const Played next("sm_90", "b[tid];");
        shown.widget.setStep(next.run, next.playhead);
        QCOMPARE(shown.widget.options().array, 0);
    }

    void theTableSortsByFiguresAndLeadsToRequests() {
        const Played played("sm_90", "a[tid];\nb[tid * 8];\nc[tid * 2];");
        AccessModel model;
        const QAbstractItemModelTester tester(&model);
        model.setRun(played.run, false);

        Shown shown(played, View::Accesses);
        auto* table = shown.widget.findChild<QTableView*>();
        const auto accessAt = [table](int row) {
            return table->model()->index(row, static_cast<int>(scenes::AccessColumn::Access));
        };
        QCOMPARE(accessAt(0).data().toString(), "b[tid * 8]");
        // As text, 32 sectors would come before 4.
        table->sortByColumn(static_cast<int>(scenes::AccessColumn::Actual), Qt::AscendingOrder);
        QCOMPARE(accessAt(0).data().toString(), "a[tid]");
        const QSignalSpy chosen(&shown.widget, &SceneWidget::requestChosen);
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(accessAt(1)).center());
        QCOMPARE(chosen.size(), 1);
        QCOMPARE(chosen[0][0].value<RequestIndex>(), 2);
    }

    void theTimelineShowsOneCostlyRequestAmongThousands() {
        const Played played("sm_90",
                            "for (int k = 0; k < 20000; ++k) a[k == 15000 ? tid * 8 : tid];");
        Timeline timeline;
        timeline.resize(412, 44);
        timeline.setRun(played.run);
        timeline.setPosition(19999);
        const QImage image = timeline.grab().toImage();
        const Theme& theme = Theme::of(ThemeKind::Light);
        QCOMPARE(image.pixelColor(6 + 300, 32), theme.miss);
        QVERIFY(contrastOf(image.pixelColor(6 + 200, 32), theme.miss) > 2);

        const QSignalSpy chosen(&timeline, &Timeline::requestChosen);
        QTest::mouseClick(&timeline, Qt::LeftButton, {}, {6 + 100, 22});
        QCOMPARE(chosen[0][0].value<RequestIndex>(), 5000);
        timeline.setPosition(15000);
        timeline.zoomBy(1000);
        const auto [first, end] = timeline.visibleRange();
        QVERIFY(end - first == 20 && first <= 15000 && 15000 < end);
        QTest::mouseDClick(&timeline, Qt::LeftButton);
        QCOMPARE(timeline.visibleRange().second, 20000);
    }
};

WARPSCOPE_TEST(WidgetsTest)
#include "widgets_test.moc"
