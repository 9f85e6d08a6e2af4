#include "app/window/session/run_worker.h"

#include <atomic>

namespace warpscope {
namespace {

/// As much as a main thread has, for which the parsers' nesting limits are set.
constexpr unsigned kWorkerStackBytes = 16U << 20;

Run runThatFailed(const std::string& message) {
    Run run;
    run.diagnostics.push_back({.message = message});
    return run;
}

} // namespace

RunWorker::RunWorker(QObject* parent) : QObject(parent) {
    // The second thread lets a job start while the one before it winds down.
    pool_.setMaxThreadCount(2);
    pool_.setStackSize(kWorkerStackBytes);
}

RunWorker::~RunWorker() {
    cancel();
    pool_.waitForDone();
}

void RunWorker::start(Job job) {
    cancel();
    stop_ = {};
    busy_ = true;
    pool_.start([this, job = std::move(job), stop = stop_.get_token()] { work(job, stop); });
}

void RunWorker::cancel() {
    stop_.request_stop();
    pool_.clear();
    busy_ = false;
}

void RunWorker::work(const Job& job, const std::stop_token& stop) {
    std::atomic<int> reportedPercent = -1;
    RunOptions options;
    options.record = true;
    options.control.stop = stop;
    options.control.onProgress = [&](double fraction) {
        const int percent = static_cast<int>(fraction * 100);
        if (reportedPercent.exchange(percent) != percent)
            deliver(stop, [this, fraction] { emit progressed(fraction); });
    };
    options.onPreview = [&](const RunPointer& run) {
        deliver(stop, [this, run] { emit previewed(run); });
    };

    RunPointer run;
    try {
        run = std::make_shared<const Run>(job(options));
    } catch (const Cancelled&) {
        return;
    } catch (const std::bad_alloc&) {
        run = std::make_shared<const Run>(runThatFailed("there is not enough memory for this run"));
    } catch (const std::exception& error) {
        run = std::make_shared<const Run>(runThatFailed(error.what()));
    }
    deliver(stop, [this, run] {
        busy_ = false;
        emit finished(run);
    });
}

void RunWorker::deliver(const std::stop_token& stop, std::function<void()> news) {
    const auto unlessStale = [stop, news = std::move(news)] {
        if (!stop.stop_requested())
            news();
    };
    QMetaObject::invokeMethod(this, unlessStale, Qt::QueuedConnection);
}

} // namespace warpscope
