// What page/worker.js calls. A worker runs the same program as the page, but shows no window.

#include "app/browser/worker_platform.h"
#include "app/crossing/crossing.h"
#include "app/window/host/browser/page.h"

#include <emscripten.h>

namespace warpscope {
namespace {

constexpr double kMillisecondsBetweenProgress = 50;

/// Does now what the first task would have to wait for.
void prepareWorker() {
    perform(RunTask{{.text = "a[threadIdx.x]"}}, {}, {});
}

/// `listener` has progress(fraction) and output(kind, bytes).
void performTask(const emscripten::val& bytes, const emscripten::val& listener) {
    const Task task = taskOfBytes(host::bytesIn(bytes));
    if (std::holds_alternative<PictureExportTask>(task))
        startPaintingInWorker();
    double lastProgress = emscripten_get_now();
    const auto report = [&](double fraction) {
        if (emscripten_get_now() - lastProgress < kMillisecondsBetweenProgress)
            return;
        lastProgress = emscripten_get_now();
        listener.call<void>("progress", fraction);
    };
    const auto send = [&](const std::string& kind, const TaskOutput& output) {
        listener.call<void>("output", kind, host::viewOf(bytesOfOutput(output)));
    };
    send("result", perform(task, {.onProgress = report},
                           [&](const TaskOutput& part) { send("part", part); }));
}

} // namespace
} // namespace warpscope

EMSCRIPTEN_BINDINGS(worker_side) {
    emscripten::function("prepareWorker", &warpscope::prepareWorker);
    emscripten::function("performTask", &warpscope::performTask);
}

// The scripts call what they need afterwards.
int main() {}
