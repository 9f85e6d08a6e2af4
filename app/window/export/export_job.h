#pragma once

#include "model/base/control.h"

#include <QObject>

#include <filesystem>
#include <thread>
#include <vector>

namespace warpscope {

/// Runs one export at a time, and reports on the thread that owns it.
class ExportJob : public QObject {
    Q_OBJECT

public:
    using Files = std::vector<std::filesystem::path>;
    using Work = std::function<Files(const Control&)>;

    /// Work that paints widgets, such as a chart, must not be `inBackground`.
    void start(Work work, bool inBackground);
    void cancel() { thread_.request_stop(); }
    bool running() const { return running_; }

signals:
    void progressed(int percent);
    /// The message says what was written, or what went wrong.
    void ended(bool succeeded, const QString& message);

private:
    void perform(const Work& work, const std::stop_token& stop);

    bool running_ = false;
    std::jthread thread_;
};

} // namespace warpscope
