#pragma once

#include "app/window/session/mailbox.h"
#include "model/base/threads.h"
#include "model/simulation/simulate.h"

#include <QObject>

#include <condition_variable>

namespace warpscope {

using RunPointer = std::shared_ptr<const Run>;

/// Simulates off the window's thread. Only the newest job is ever heard from.
class RunWorker : public QObject {
    Q_OBJECT

public:
    /// It is given options that record, report progress and can be cancelled.
    using Job = std::function<Run(RunOptions)>;

    explicit RunWorker(QObject* parent = nullptr);
    ~RunWorker() override;

    /// Cancels the job before it.
    void start(Job job);
    void cancel();
    bool busy() const { return busy_; }

signals:
    void progressed(double fraction);
    void previewed(const warpscope::RunPointer& run);
    void finished(const warpscope::RunPointer& run);

private:
    void serve(const std::stop_token& closing);
    void work(const Job& job, const std::stop_token& stop);
    void deliver(const std::stop_token& stop, std::function<void()> news);

    bool busy_ = false;
    Mailbox mailbox_;
    std::mutex mutex_;
    std::condition_variable_any jobGiven_;
    Job waiting_;           ///< Under the mutex.
    std::stop_source stop_; ///< Of the newest job. Under the mutex.
    /// The second lets a job start while the one before it winds down.
    std::array<std::optional<DeepThread>, 2> threads_;
};

} // namespace warpscope
