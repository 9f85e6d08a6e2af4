#include "app/window/session/background_job.h"

#include "views/theme/qt_text.h"

#include <utility>

namespace warpscope {

BackgroundJob::BackgroundJob()
    : runner_(makeTaskRunner({
          .onProgress = [this](double fraction) { emit progressed(fraction); },
          // Through a copy, since taking it may start the next task.
          .onPart = [this](TaskOutput part) { TakeOutput{takePart_}(std::move(part)); },
          .onEnd = [this](TaskOutput output) { end(std::move(output)); },
      })) {}

void BackgroundJob::cancel() {
    busy_ = false;
    takeResult_ = takePart_ = nullptr;
    runner_->cancel();
}

void BackgroundJob::end(TaskOutput output) {
    const TakeOutput take = takeResult_;
    cancel();
    if (const auto* failure = std::get_if<TaskFailure>(&output))
        emit failed(qtText(failure->message));
    else
        take(std::move(output));
}

} // namespace warpscope
