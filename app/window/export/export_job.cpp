#include "app/window/export/export_job.h"

#include "app/window/host/host.h"
#include "model/base/wording.h"
#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

QString whatWasWritten(const WrittenFiles& files) {
    const QString first = qtPath(files.front().filename());
    if (files.size() > 2)
        return QString("Wrote %1, from %2").arg(qtText(counted(files.size(), "frame")), first);
    return "Wrote " + first + (files.size() == 2 ? " and " + qtPath(files.back().filename()) : "");
}

} // namespace

ExportJob::ExportJob() {
    connect(&job_, &BackgroundJob::progressed, this,
            [this](double fraction) { emit progressed(qRound(fraction * 100)); });
    connect(&job_, &BackgroundJob::failed, this, [this](const QString& message) {
        emit ended(false, cancelled_ ? "Cancelled. Nothing was written." : capitalised(message));
    });
}

void ExportJob::writeAtOnce(const std::function<WrittenFiles()>& write) {
    try {
        finish(write());
    } catch (const std::bad_alloc&) {
        emit ended(false, "There is not enough memory for this export.");
    } catch (const std::exception& error) {
        emit ended(false, capitalised(qtText(error.what())));
    }
}

void ExportJob::cancel() {
    cancelled_ = true;
    job_.askToStop();
}

void ExportJob::finish(const WrittenFiles& files) {
    host::handOver(files);
    emit ended(true, whatWasWritten(files));
}

} // namespace warpscope
