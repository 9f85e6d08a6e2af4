#pragma once

#include "app/window/session/background_job.h"

namespace warpscope {

/// Runs one export at a time, and reports on the thread that owns it.
class ExportJob : public QObject {
    Q_OBJECT

public:
    ExportJob();

    void start(PictureExportTask task) { startInBackground(std::move(task)); }
    void start(TraceExportTask task) { startInBackground(std::move(task)); }
    /// For what is quick, or paints widgets, such as a chart.
    void writeAtOnce(const std::function<WrittenFiles()>& write);
    void cancel();
    bool running() const { return job_.busy(); }

signals:
    void progressed(int percent);
    /// The message says what was written, or what went wrong.
    void ended(bool succeeded, const QString& message);

private:
    template <typename Kind>
    void startInBackground(Kind task) {
        cancelled_ = false;
        job_.start(std::move(task), [this](const WrittenFiles& files) { finish(files); });
    }
    void finish(const WrittenFiles& files);

    bool cancelled_ = false;
    BackgroundJob job_;
};

} // namespace warpscope
