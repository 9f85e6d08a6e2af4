#pragma once

#include <stop_token>
#include <thread>

namespace warpscope {

/// While it lives, Ctrl-C and termination ask the job to stop, so that it can remove its partial
/// files. A job that has not stopped a moment later is ended.
class Interruption {
public:
    Interruption();
    /// If a signal came, ends the program by it, as shells expect.
    ~Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::jthread watcher_;
};

} // namespace warpscope
