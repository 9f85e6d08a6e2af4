#include "app/cli/interruption.h"

#include "app/platform/this_process.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace warpscope {
namespace {

constexpr std::array kStoppingSignals{SIGINT, SIGTERM};
constexpr std::chrono::milliseconds kSignalPollInterval{20};
constexpr std::chrono::milliseconds kTimeToStop{1500};

/// A handler may do little more than set this, so a thread passes it on.
std::atomic<int> caughtSignal = 0;

void noteSignal(int number) {
    caughtSignal = number;
}

/// A signal that the program was started to ignore stays ignored.
void handleStoppingSignals(void (*handler)(int)) {
    for (const int number : kStoppingSignals) {
        if (std::signal(number, handler) == SIG_IGN)
            std::signal(number, SIG_IGN);
    }
}

void endByCaughtSignal() {
    handleStoppingSignals(SIG_DFL);
    if (caughtSignal != 0)
        endBySignal(caughtSignal);
}

/// False if it was stopped first.
bool sleptThrough(std::chrono::milliseconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    return !stop.stop_requested();
}

} // namespace

Interruption::Interruption()
    : watcher_([this](const std::stop_token& done) {
          while (caughtSignal == 0) {
              if (!sleptThrough(kSignalPollInterval, done))
                  return;
          }
          source_.request_stop();
          if (sleptThrough(kTimeToStop, done))
              endByCaughtSignal();
      }) {
    handleStoppingSignals(noteSignal);
}

Interruption::~Interruption() {
    endByCaughtSignal();
}

} // namespace warpscope
