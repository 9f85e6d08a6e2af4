#include "app/window/host/task_runner.h"

#include "model/base/threads.h"

#include <QFutureWatcher>
#include <QThreadPool>
#include <QtConcurrentRun>

#include <utility>

namespace warpscope {
namespace {

constexpr int kJobProgressSteps = 1000;

class ThreadRunner final : public TaskRunner {
public:
    explicit ThreadRunner(Listener listener) : listener_(std::move(listener)) {
        pool_.setMaxThreadCount(2); // A task can start while the one before it winds down.
        pool_.setStackSize(kDeepStackBytes);
        QObject::connect(
            &watcher_, &QFutureWatcherBase::progressValueChanged, &watcher_,
            [this](int steps) { listener_.onProgress(1.0 * steps / kJobProgressSteps); });
        QObject::connect(&watcher_, &QFutureWatcherBase::resultReadyAt, &watcher_,
                         [this](int index) { deliver(watcher_.resultAt(index)); });
    }

    ~ThreadRunner() override {
        cancel();
        pool_.waitForDone();
    }

    void start(Task task) override {
        cancel();
        watcher_.setFuture(
            QtConcurrent::run(&pool_, [task = std::move(task),
                                       stop = stop_.get_token()](QPromise<Delivery>& promise) {
                promise.setProgressRange(0, kJobProgressSteps);
                const auto report = [&](double fraction) {
                    promise.setProgressValue(static_cast<int>(fraction * kJobProgressSteps));
                };
                const auto takePart = [&](TaskOutput part) {
                    promise.addResult(Delivery{std::move(part)});
                };
                promise.addResult(Delivery{perform(task, {stop, report}, takePart), true});
            }));
    }

    void cancel() override {
        std::exchange(stop_, {}).request_stop();
        watcher_.cancel();
        watcher_.setFuture({});
    }

    void askToStop() override { stop_.request_stop(); }

private:
    struct Delivery {
        TaskOutput output;
        bool last = false;
    };

    void deliver(Delivery delivery) {
        if (delivery.last)
            cancel(); // Frees the earlier deliveries, which may hold whole runs.
        (delivery.last ? listener_.onEnd : listener_.onPart)(std::move(delivery.output));
    }

    Listener listener_;
    std::stop_source stop_;
    QFutureWatcher<Delivery> watcher_;
    QThreadPool pool_;
};

} // namespace

std::unique_ptr<TaskRunner> makeTaskRunner(TaskRunner::Listener listener) {
    return std::make_unique<ThreadRunner>(std::move(listener));
}

} // namespace warpscope
