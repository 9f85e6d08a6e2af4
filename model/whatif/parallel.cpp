#include "model/whatif/parallel.h"

#include "model/base/threads.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace warpscope {

void forEachInParallel(std::size_t count, const RunOptions& options,
                       const std::function<void(std::size_t index, const RunOptions&)>& job) {
    const std::size_t cores = usableThreads(options.threads);
    const std::size_t workers = std::clamp<std::size_t>(count, 1, cores);
    RunOptions each = options;
    each.threads = static_cast<int>(cores / workers);
    each.control.onProgress = nullptr;

    std::mutex mutex;
    std::size_t started = 0;
    std::size_t finished = 0;
    std::exception_ptr failure;
    const auto work = [&] {
        std::unique_lock lock(mutex);
        while (started < count && !failure) {
            const std::size_t index = started++;
            try {
                lock.unlock();
                job(index, each);
                lock.lock();
                options.control.progress(static_cast<double>(++finished) /
                                         static_cast<double>(count));
            } catch (...) {
                if (!lock.owns_lock())
                    lock.lock();
                failure = failure ? failure : std::current_exception();
            }
        }
    };
    {
        std::deque<DeepThread> helpers;
        for (std::size_t worker = 1; worker < workers; ++worker)
            helpers.emplace_back([&](const std::stop_token&) { work(); });
        work();
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace warpscope
