#include "app/window/session/log.h"

#include "model/base/characters.h"

#include <QFile>

#include <spdlog/cfg/env.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

namespace warpscope {
namespace {

constexpr const char* kLoggerName = "warpscope";
constexpr std::size_t kLogFileBytes = 1 << 20;
constexpr std::size_t kOlderLogFiles = 2;

QtMessageHandler earlierMessageHandler = nullptr;

void writeToLog(spdlog::level::level_enum level, std::string_view message) {
    if (const auto logger = spdlog::get(kLoggerName))
        logger->log(level, printable(message));
}

void logQtMessage(QtMsgType type, const QMessageLogContext& context, const QString& message) {
    const bool remark = type == QtDebugMsg || type == QtInfoMsg;
    writeToLog(remark ? spdlog::level::debug : spdlog::level::warn, "Qt: " + message.toStdString());
    earlierMessageHandler(type, context, message);
}

} // namespace

void startLog(const QString& path) {
    spdlog::drop(kLoggerName);
    try {
        spdlog::cfg::load_env_levels();
        spdlog::rotating_logger_mt(kLoggerName, QFile::encodeName(path).toStdString(),
                                   kLogFileBytes, kOlderLogFiles)
            ->flush_on(spdlog::level::debug);
    } catch (const spdlog::spdlog_ex& error) {
        qWarning("no log file is kept: %s", error.what());
        return;
    }
    if (!earlierMessageHandler)
        earlierMessageHandler = qInstallMessageHandler(logQtMessage);
}

void logDebug(std::string_view message) {
    writeToLog(spdlog::level::debug, message);
}

void logInfo(std::string_view message) {
    writeToLog(spdlog::level::info, message);
}

void logWarning(std::string_view message) {
    writeToLog(spdlog::level::warn, message);
}

} // namespace warpscope
