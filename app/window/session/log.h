#pragma once

#include <QString>

#include <string_view>

namespace warpscope {

/// Sends what follows, and Qt's own messages, to a rotating file as well. SPDLOG_LEVEL=debug adds a
/// line for every run. Until it is called, or if the file cannot be written, nothing is logged.
void startLog(const QString& path);

void logDebug(std::string_view message);
void logInfo(std::string_view message);
void logWarning(std::string_view message);

} // namespace warpscope
