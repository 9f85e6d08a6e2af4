#pragma once

// All the slow work that the window asks for. A task and what it finds are plain values, since in a
// browser they are copied to a worker and back. A task's `Result` ends it, and any number of
// `Part`s may come before.

#include "app/tasks/run_picture.h"
#include "app/tasks/sought_request.h"
#include "model/advice/advisor.h"
#include "model/course/mark.h"
#include "model/explain/working.h"
#include "model/layout/study.h"
#include "model/whatif/sweep.h"

namespace warpscope {

using NoPart = std::monostate;
using StudyPointer = std::shared_ptr<const layout::Study>;
using WrittenFiles = std::vector<std::filesystem::path>;

struct RunTask {
    using Part = RunPointer; ///< A preview.
    using Result = RunPointer;

    Scenario scenario;
    bool exact = false;
    double effort = 1;
    RequestIndex recordFrom = 0;
    /// Records one stretch after another, until one has such a request.
    std::optional<SoughtRequest> sought;
    std::uint64_t recordSectors = RunOptions().recordSectors;
};

struct WorkingTask {
    using Part = std::optional<Working>;
    using Result = std::map<int, double>; ///< As activeLanesByLine().

    /// Takes only what it needs of the run, since it is made for every request shown.
    static WorkingTask of(const Run& run, RequestIndex request, bool wantsActiveLanes);

    RunPointer run;
    std::optional<RequestToRetrace> request;
    /// The launch and the block whose active lanes are wanted.
    std::optional<std::pair<std::uint32_t, std::uint64_t>> block;
};

struct MarkTask {
    using Part = NoPart;
    using Result = Mark;

    Scenario scenario;
};

struct SweptPoint {
    std::size_t index = 0;
    SweepPoint point;
};

struct SweepTask {
    using Part = SweptPoint;
    using Result = std::monostate;

    Scenario scenario;
    Sweep plan;
};

struct AdviceTask {
    using Part = NoPart;
    using Result = std::shared_ptr<const Advice>;

    Scenario scenario;
};

struct ArrayStudy {
    StudyPointer study;
    std::string problem; ///< If there is no study.
};

/// The layout that a run's shared array has.
struct ArrayStudyTask {
    using Part = NoPart;
    using Result = ArrayStudy;

    RunPointer run;
    std::optional<int> array;
    std::uint64_t rowLength = 0;
};

struct BestLayoutTask {
    using Part = NoPart;
    using Result = StudyPointer;

    std::shared_ptr<const layout::Bench> bench;
};

struct PictureExportTask {
    using Part = NoPart;
    using Result = WrittenFiles;

    RunPicture picture;
    RequestRange range;
    ExportOptions options;
    bool worksheet = false;
    std::filesystem::path path;
};

struct TraceExportTask {
    using Part = NoPart;
    using Result = WrittenFiles;

    Scenario scenario;
    std::filesystem::path path;
};

struct LivePageTask {
    using Part = NoPart;
    using Result = WrittenFiles;

    Scenario scenario;
    View view = View::Journey;
    std::filesystem::path path;
};

using Task = std::variant<RunTask, WorkingTask, MarkTask, SweepTask, AdviceTask, ArrayStudyTask,
                          BestLayoutTask, PictureExportTask, TraceExportTask, LivePageTask>;

/// In place of a result.
struct TaskFailure {
    std::string message;
};

using TaskOutput =
    std::variant<std::monostate, TaskFailure, RunPointer, WorkingTask::Part, WorkingTask::Result,
                 Mark, SweptPoint, AdviceTask::Result, ArrayStudy, StudyPointer, WrittenFiles>;
using TakeOutput = std::function<void(TaskOutput)>;

/// Returns the result or a TaskFailure, and throws nothing.
TaskOutput perform(const Task& task, const Control& control, const TakeOutput& takePart);

} // namespace warpscope
