#include "app/tasks/tasks.h"

#include "app/platform/trace_file.h"
#include "app/tasks/request_search.h"
#include "model/course/assignment.h"
#include "model/layout/kernel_tile.h"
#include "model/whatif/assumption_trials.h"
#include "views/export/exporter.h"
#include "views/export/live_page.h"

namespace warpscope {
namespace {

/// Each point of a large launch is sampled after a fraction of a second.
constexpr double kLiveSweepEffort = 0.1;

TaskOutput writtenUnlessFailed(const Run& run, const std::filesystem::path& path) {
    if (const std::optional<Diagnostic> error = firstErrorIn(run.diagnostics))
        return TaskFailure{error->message};
    return WrittenFiles{path};
}

class Performer {
public:
    Performer(const Control& control, const TakeOutput& takePart)
        : control_(control), takePart_(takePart) {}

    TaskOutput operator()(const RunTask& task) const {
        const RunOptions options{.exact = task.exact,
                                 .effort = task.effort,
                                 .record = true,
                                 .recordFrom = task.recordFrom,
                                 .recordSectors = task.recordSectors,
                                 .control = control_,
                                 .onPreview = takePart_};
        return std::make_shared<const Run>(
            task.sought ? runUntilMatch(task.scenario, options, filterFor(*task.sought))
                        : simulateAndWeigh(task.scenario, options));
    }

    TaskOutput operator()(const WorkingTask& task) const {
        takePart_(task.request ? workOut(*task.run, *task.request, control_) : std::nullopt);
        return task.block
                   ? activeLanesByLine(*task.run, task.block->first, task.block->second, control_)
                   : WorkingTask::Result();
    }

    TaskOutput operator()(const MarkTask& task) const {
        return markOwnTargets(task.scenario, {.control = control_});
    }

    TaskOutput operator()(const SweepTask& task) const {
        Sweep sweep = task.plan;
        runSweep(sweep, task.scenario, {.effort = kLiveSweepEffort, .control = control_},
                 [this](std::size_t index, const SweepPoint& point) {
                     takePart_(SweptPoint{index, point});
                 });
        return {};
    }

    TaskOutput operator()(const AdviceTask& task) const {
        return std::make_shared<const Advice>(advise(task.scenario, {.control = control_}));
    }

    TaskOutput operator()(const ArrayStudyTask& task) const {
        try {
            const auto bench = layout::benchOf(*task.run, task.array, task.rowLength);
            return ArrayStudy{
                std::make_shared<const layout::Study>(layout::study(bench, bench->given))};
        } catch (const InputError& error) {
            return ArrayStudy{.problem = error.what()};
        }
    }

    TaskOutput operator()(const BestLayoutTask& task) const {
        return std::make_shared<const layout::Study>(bestStudy(task.bench, control_));
    }

    TaskOutput operator()(const PictureExportTask& task) const {
        const std::unique_ptr<Drawing> drawing = task.picture(task.range);
        return task.worksheet ? exportWorksheet(*drawing, task.path, task.options, control_)
                              : exportDrawing(*drawing, task.path, task.options, control_);
    }

    TaskOutput operator()(const TraceExportTask& task) const {
        return writtenUnlessFailed(exportTrace(task.scenario, task.path, control_), task.path);
    }

    TaskOutput operator()(const LivePageTask& task) const {
        return writtenUnlessFailed(
            writeLivePage(task.scenario, nameOf(task.view), task.path, control_), task.path);
    }

private:
    const Control& control_;
    const TakeOutput& takePart_;
};

} // namespace

WorkingTask WorkingTask::of(const Run& run, RequestIndex request, bool wantsActiveLanes) {
    Run bare{.scenario = run.scenario,
             .machine = run.machine,
             .outline = {.compiler = run.outline.compiler},
             .fromTrace = run.fromTrace,
             .report = run.report};
    for (LaunchReport& launch : bare.report.launches)
        launch.time = {};
    WorkingTask task{std::make_shared<const Run>(std::move(bare)), toRetrace(run, request)};
    if (const RecordedRequest& record = run.recording->at(request); wantsActiveLanes)
        task.block = {record.launch, record.issuer.block};
    return task;
}

TaskOutput perform(const Task& task, const Control& control, const TakeOutput& takePart) {
    try {
        return std::visit(Performer(control, takePart), task);
    } catch (const std::bad_alloc&) {
        return TaskFailure{"there is not enough memory for this"};
    } catch (const std::exception& error) {
        return TaskFailure{error.what()};
    }
}

} // namespace warpscope
