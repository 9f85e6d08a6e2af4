#include "app/cli/console.h"

#include "app/cli/command.h"
#include "app/platform/decoding.h"
#include "app/platform/this_process.h"
#include "model/base/characters.h"
#include "model/report/diagnostic_text.h"

#include <QByteArray>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

namespace warpscope {
namespace {

TextStyle styleOfStream(StandardStream stream) {
    TextStyle style;
    if (const std::optional<int> columns = terminalColumns(stream)) {
        style.colour = qEnvironmentVariableIsEmpty("NO_COLOR") && qgetenv("TERM") != "dumb";
        style.columns = std::clamp<std::size_t>(*columns, 60, style.columns);
    }
    return style;
}

void writeToErrors(std::string_view text) {
    writeToStream(StandardStream::Errors, text);
}

class ProgressLine {
public:
    void show(double fraction) {
        const std::scoped_lock lock(mutex_);
        if (!onTerminal_ || Clock::now() < nextDraw_)
            return;
        nextDraw_ = Clock::now() + std::chrono::milliseconds(100);
        const int percent = static_cast<int>(100 * std::clamp(fraction, 0.0, 1.0));
        std::string bar;
        for (int cell = 0; cell < kCells; ++cell)
            bar += cell < percent * kCells / 100 ? "━" : "·";
        writeToErrors(fmt::format("\r{} {:3}%  Ctrl-C stops", bar, percent));
        drawn_ = true;
    }

    void erase() {
        const std::scoped_lock lock(mutex_);
        if (std::exchange(drawn_, false))
            writeToErrors("\r" + std::string(kCells + 20, ' ') + "\r");
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr int kCells = 30;

    std::mutex mutex_;
    bool onTerminal_ = terminalColumns(StandardStream::Errors).has_value();
    Clock::time_point nextDraw_ = Clock::now() + std::chrono::milliseconds(400);
    bool drawn_ = false;
};

ProgressLine& progressLine() {
    static ProgressLine line;
    return line;
}

} // namespace

TextStyle outputStyle() {
    return styleOfStream(StandardStream::Output);
}

void printResult(std::string_view text) {
    eraseProgress();
    if (const std::error_code error = writeToStream(StandardStream::Output, text))
        throw WriteError("standard output", error.message());
}

void printRemark(std::string_view line) {
    eraseProgress();
    writeToErrors(printable(decodeText(line)) + "\n");
}

void printDiagnostics(const Diagnostics& diagnostics, const Scenario& scenario) {
    eraseProgress();
    writeToErrors(diagnosticsText(diagnostics, scenario, styleOfStream(StandardStream::Errors)));
}

int printDiagnostics(const Run& run) {
    printDiagnostics(run.diagnostics, run.scenario);
    return run.failed() ? kExitBadInput : kExitDone;
}

void showProgress(double fraction) {
    progressLine().show(fraction);
}

void eraseProgress() {
    progressLine().erase();
}

} // namespace warpscope
