#pragma once

#include "app/window/host/task_runner.h"

#include <QObject>

namespace warpscope {

/// Performs tasks off the window's thread. Only the newest is ever heard from.
class BackgroundJob : public QObject {
    Q_OBJECT

public:
    template <typename Value>
    using Take = std::function<void(Value)>;

    BackgroundJob();

    /// Cancels the task before it. What it finds is taken on the window's thread.
    template <typename Kind>
    void start(Kind task, Take<typename Kind::Result> takeResult,
               Take<typename Kind::Part> takePart = {}) {
        takeResult_ = takingOnly(std::move(takeResult));
        takePart_ = takingOnly(std::move(takePart));
        busy_ = true;
        runner_->start(std::move(task));
    }
    /// Nothing more is heard from the task.
    void cancel();
    /// The task is still heard from, so that it can say how it ended.
    void askToStop() { runner_->askToStop(); }
    /// False from the result on.
    bool busy() const { return busy_; }

signals:
    void progressed(double fraction);
    /// In place of the result.
    void failed(const QString& message);

private:
    template <typename Value>
    static TakeOutput takingOnly(Take<Value> take) {
        return [take = std::move(take)](TaskOutput output) {
            if (take)
                take(std::get<Value>(std::move(output)));
        };
    }

    void end(TaskOutput output);

    bool busy_ = false;
    TakeOutput takeResult_;
    TakeOutput takePart_;
    std::unique_ptr<TaskRunner> runner_;
};

} // namespace warpscope
