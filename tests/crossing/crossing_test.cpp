// What a worker sends to the page is the same value there: the same figures, words and pixels.

#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"

#include "app/crossing/crossing.h"
#include "app/platform/disk_files.h"
#include "app/platform/stand_in_files.h"
#include "model/report/report_json.h"
#include "model/report/what_if_output.h"
#include "model/scenario/lessons.h"
#include "views/export/sheet.h"

using namespace warpscope;
using namespace warpscope::test;

namespace {

/// Performs it as a worker does.
template <typename Kind>
typename Kind::Result across(
    const Kind& task, const TakeOutput& takePart = [](auto) {}) {
    const TaskOutput result = perform(taskOfBytes(bytesOfTask(task)), {}, [&](const auto& part) {
        takePart(outputOfBytes(bytesOfOutput(part)));
    });
    return std::get<typename Kind::Result>(outputOfBytes(bytesOfOutput(result)));
}

RunPointer runHere(const Scenario& scenario) {
    return std::get<RunPointer>(perform(RunTask{scenario}, {}, [](auto) {}));
}

QImage pictureOfLastRequest(const RunPointer& run, View view) {
    const RequestIndex last = run->recording->end() - 1;
    const auto drawing = RunPicture{run, view}({last, last});
    return Sheet(*drawing, {.format = ExportFormat::Png, .scale = 0.5}).image({});
}

std::uint64_t loadedSectors(const Run& run) {
    return run.report.counters().of(Space::Global, Op::Load).demand.sectors;
}

} // namespace

class CrossingTest : public QObject {
    Q_OBJECT

private slots:
    void everyLessonKeepsItsReportAndItsJourney() {
        for (const Lesson& lesson : lessons()) {
            const RunPointer here = runHere(lesson.scenario());
            const RunPointer there = across(RunTask{lesson.scenario()});
            QCOMPARE(reportJsonText(*there), reportJsonText(*here));
            QVERIFY(there->machine.gpu == here->machine.gpu);
            QVERIFY2(pictureOfLastRequest(there, View::Journey) ==
                         pictureOfLastRequest(here, View::Journey),
                     lesson.fileName.c_str());
        }
    }

    // Its recording starts in the middle, so that the pictures need the caches as they were then.
    void fullCachesCrossInEveryKindOfTags_data() {
        QTest::addColumn<QString>("arch");
        for (const char* arch : {"sm_20", "sm_35", "sm_90"})
            QTest::newRow(arch) << arch;
    }

    void fullCachesCrossInEveryKindOfTags() {
        QFETCH(QString, arch);
        const RunTask task{
            .scenario = {"for (int k = 0; k < 600; ++k) b[k * 32 + i] = a[k % 90 * 64 + i];\n"
                         "//@ arch " +
                         arch.toStdString()},
            .recordFrom = 700};
        const auto here = std::get<RunPointer>(perform(task, {}, [](auto) {}));
        const RunPointer there = across(task);
        QCOMPARE(there->recording->first(), 700U);
        for (const View view : {View::Journey, View::Caches, View::Cycles, View::Dram})
            QVERIFY2(pictureOfLastRequest(there, view) == pictureOfLastRequest(here, view),
                     nameOf(view));
    }

    // 32 lanes, 8 floats apart, take a sector each.
    void filesAreReadFromTheDiskOrFromWhatAnExportCarried() {
        const ScratchFolder folder;
        folder.write("step.h", "#define STEP 8\n");
        Scenario scenario{.text = "#include \"step.h\"\na[STEP * i];\n//@ arch sm_90",
                          .folder = folder.path(),
                          .files = diskFiles()};
        const RunPointer fromDisk = across(RunTask{scenario});
        QCOMPARE(loadedSectors(*fromDisk), 32U);

        const CarriedFiles carried = filesToCarry(fromDisk->scenario);
        scenario.folder /= "elsewhere";
        scenario.files = carriedFilesOver(diskFiles(), carried, scenario.folder);
        const RunPointer fromExport = across(RunTask{scenario});
        QCOMPARE(loadedSectors(*fromExport), 32U);
        QCOMPARE(filesToCarry(fromExport->scenario).contents.at("step.h"), "#define STEP 8\n");
    }

    void adviceKeepsItsFixes() {
        const Scenario scenario{"__shared__ float tile[32][32];\ntile[lane][0];"};
        const auto advice = across(AdviceTask{scenario});
        QVERIFY(!advice->fixes.empty());
        QCOMPARE(adviceJsonText(*advice), adviceJsonText(advise(scenario)));
    }

    // A warp of floats at stride s takes 4 s sectors.
    void aSweepArrivesPointByPoint() {
        const Scenario scenario{"a[S * i];\n//@ param S = 1\n//@ arch sm_90"};
        std::array<std::uint64_t, 3> sectors{};
        across(SweepTask{scenario, planSweep(scenario, {parseAxis("S=1,2,4")})},
               [&](const TaskOutput& part) {
                   const auto& [index, point] = std::get<SweptPoint>(part);
                   sectors.at(index) = point.summary.value().counters.total().demand.sectors;
               });
        QVERIFY((sectors == std::array<std::uint64_t, 3>{4, 8, 16}));
    }

    void anAddressIsWorkedOutWithoutTheRecording() {
        std::optional<Working> working;
        across(WorkingTask::of(*runHere({"for (int k = 0; k < 5; ++k) a[k + 2 * threadIdx.x];"}), 4,
                               false),
               [&](const TaskOutput& part) { working = std::get<WorkingTask::Part>(part); });
        QCOMPARE(working.value().lanes[3].access.back(), "a[4 + 2 * 3]");
    }

    // A column of a 32 by 32 tile lies in one bank, until the layout changes.
    void aLayoutIsStudiedAndMended() {
        const RunPointer run = runHere({"__shared__ float tile[32][32];\ntile[lane][0];"});
        const StudyPointer given = across(ArrayStudyTask{run}).study;
        QCOMPARE(given->read.cost(), 32.0);
        QCOMPARE(across(BestLayoutTask{given->bench})->read.cost(), 1.0);
    }
};

WARPSCOPE_TEST(CrossingTest)
#include "crossing_test.moc"
