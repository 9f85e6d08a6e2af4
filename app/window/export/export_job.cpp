#include "app/window/export/export_job.h"

#include "model/base/wording.h"
#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

QString whatWasWritten(const ExportJob::Files& files) {
    const QString first = qtPath(files.front().filename());
    if (files.size() > 2)
        return QString("Wrote %1, from %2").arg(qtText(counted(files.size(), "frame")), first);
    return "Wrote " + first + (files.size() == 2 ? " and " + qtPath(files.back().filename()) : "");
}

} // namespace

void ExportJob::start(Work work, bool inBackground) {
    running_ = true;
    if (inBackground)
        thread_.emplace(
            [this, work = std::move(work)](const std::stop_token& stop) { perform(work, stop); });
    else
        perform(work, {});
}

void ExportJob::cancel() {
    if (thread_)
        thread_->requestStop();
}

void ExportJob::perform(const Work& work, const std::stop_token& stop) {
    int reported = -1;
    const auto report = [&](double fraction) {
        const int percent = qRound(fraction * 100);
        if (std::exchange(reported, percent) != percent)
            mailbox_.post([this, percent] { emit progressed(percent); });
    };
    bool succeeded = false;
    QString message;
    try {
        message = whatWasWritten(work({stop, report}));
        succeeded = true;
    } catch (const Cancelled&) {
        message = "Cancelled. Nothing was written.";
    } catch (const std::bad_alloc&) {
        message = "There is not enough memory for this export.";
    } catch (const std::exception& error) {
        message = capitalised(qtText(error.what()));
    }
    mailbox_.post([this, succeeded, message] {
        running_ = false;
        emit ended(succeeded, message);
    });
}

} // namespace warpscope
