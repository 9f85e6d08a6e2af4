#include "model/base/thread_team.h"

namespace warpscope {

ThreadTeam::ThreadTeam(int workers) {
    for (int worker = 1; worker < workers; ++worker)
        threads_.emplace_back([this, worker](const std::stop_token& stop) { serve(stop, worker); });
}

void ThreadTeam::run(std::size_t jobCount, const Job& job) {
    std::unique_lock lock(mutex_);
    job_ = &job;
    nextJob_ = 0;
    failures_.assign(jobCount, nullptr);
    busyThreads_ = threads_.size();
    ++batch_;
    lock.unlock();
    changed_.notify_all();

    work(0);
    lock.lock();
    changed_.wait(lock, [&] { return busyThreads_ == 0; });
    for (const std::exception_ptr& failure : failures_)
        if (failure)
            std::rethrow_exception(failure);
}

void ThreadTeam::work(int worker) {
    for (std::size_t job = nextJob_++; job < failures_.size(); job = nextJob_++) {
        try {
            (*job_)(job, worker);
        } catch (...) {
            failures_[job] = std::current_exception();
        }
    }
}

void ThreadTeam::serve(const std::stop_token& stop, int worker) {
    std::unique_lock lock(mutex_);
    for (std::uint64_t done = 0; changed_.wait(lock, stop, [&] { return batch_ != done; });
         ++done) {
        lock.unlock();
        work(worker);
        lock.lock();
        if (--busyThreads_ == 0)
            changed_.notify_all();
    }
}

} // namespace warpscope
