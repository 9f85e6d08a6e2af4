#pragma once

#include <exception>
#include <functional>
#include <stop_token>

namespace warpscope {

struct Cancelled : std::exception {
    const char* what() const noexcept override { return "cancelled"; }
};

/// Lets another thread follow and stop a long job.
struct Control {
    std::stop_token stop;
    std::function<void(double fraction)> onProgress;

    void throwIfCancelled() const {
        if (stop.stop_requested())
            throw Cancelled();
    }

    void progress(double fraction) const {
        throwIfCancelled();
        if (onProgress)
            onProgress(fraction);
    }
};

} // namespace warpscope
