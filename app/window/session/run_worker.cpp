#include "app/window/session/run_worker.h"

#include <atomic>
#include <utility>

namespace warpscope {
namespace {

Run runThatFailed(const std::string& message) {
    Run run;
    run.diagnostics.push_back({.message = message});
    return run;
}

} // namespace

RunWorker::RunWorker(QObject* parent) : QObject(parent) {
    for (std::optional<DeepThread>& thread : threads_)
        thread.emplace([this](const std::stop_token& closing) { serve(closing); });
}

RunWorker::~RunWorker() {
    cancel();
}

void RunWorker::start(Job job) {
    cancel();
    busy_ = true;
    const std::scoped_lock lock(mutex_);
    stop_ = {};
    waiting_ = std::move(job);
    jobGiven_.notify_one();
}

void RunWorker::cancel() {
    busy_ = false;
    const std::scoped_lock lock(mutex_);
    stop_.request_stop();
    waiting_ = nullptr;
}

void RunWorker::serve(const std::stop_token& closing) {
    for (;;) {
        std::unique_lock lock(mutex_);
        if (!jobGiven_.wait(lock, closing, [&] { return waiting_ != nullptr; }))
            return;
        const Job job = std::exchange(waiting_, nullptr);
        const std::stop_token stop = stop_.get_token();
        lock.unlock();
        work(job, stop);
    }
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
    mailbox_.post([stop, news = std::move(news)] {
        if (!stop.stop_requested())
            news();
    });
}

} // namespace warpscope
