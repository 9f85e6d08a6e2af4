#pragma once

#include "model/simulation/simulate.h"

#include <QObject>
#include <QThreadPool>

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
    void work(const Job& job, const std::stop_token& stop);
    void deliver(const std::stop_token& stop, std::function<void()> news);

    QThreadPool pool_;
    std::stop_source stop_;
    bool busy_ = false;
};

} // namespace warpscope
