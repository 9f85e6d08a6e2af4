#pragma once

#include "app/tasks/tasks.h"

namespace warpscope {

/// Performs one task at a time, off the window's thread: on a thread of its own on a desktop, and
/// in a worker in a browser.
class TaskRunner {
public:
    /// These are called on the window's thread, and never from within start().
    struct Listener {
        std::function<void(double fraction)> onProgress;
        TakeOutput onPart;
        TakeOutput onEnd;
    };

    virtual ~TaskRunner() = default;

    /// Cancels the task before it.
    virtual void start(Task task) = 0;
    /// Nothing more is heard of the task.
    virtual void cancel() = 0;
    /// The task ends soon, with a TaskFailure unless it was done.
    virtual void askToStop() = 0;
};

std::unique_ptr<TaskRunner> makeTaskRunner(TaskRunner::Listener listener);

} // namespace warpscope
