#pragma once

#include "app/window/session/mailbox.h"
#include "model/base/control.h"
#include "model/base/threads.h"

#include <QObject>

#include <filesystem>
#include <optional>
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
    void cancel();
    bool running() const { return running_; }

signals:
    void progressed(int percent);
    /// The message says what was written, or what went wrong.
    void ended(bool succeeded, const QString& message);

private:
    void perform(const Work& work, const std::stop_token& stop);

    bool running_ = false;
    Mailbox mailbox_;
    std::optional<DeepThread> thread_;
};

} // namespace warpscope
