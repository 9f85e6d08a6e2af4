#pragma once

// What a desktop and a browser do differently. A browser cannot wait for an answer, so each
// question takes what is to follow, and nothing follows if the user declines.

#include "app/platform/operating_system.h"

#include <QString>

#include <filesystem>
#include <functional>
#include <vector>

class QDialog;
class QWidget;

namespace warpscope::host {

inline constexpr bool kIsBrowser = kThisSystem == OperatingSystem::Browser;

using TakePath = std::function<void(const QString& path)>;

struct FileQuestion {
    QString title;
    QString folder;
    QString filters; ///< As QFileDialog takes them.
    QString name;    ///< For a file to write: the one to offer. Its suffix is the default.
};

/// Takes over the dialog. `then` gets its result.
void showModal(QDialog* dialog, const std::function<void(int result)>& then = {});

void askForFile(QWidget* parent, const FileQuestion& question, const TakePath& then);
void askForFolder(QWidget* parent, const FileQuestion& question, const TakePath& then);
void askWhereToSave(QWidget* parent, const FileQuestion& question, const TakePath& then);
void askWhereToExport(QWidget* parent, const FileQuestion& question, const TakePath& then);
/// Gives the user the files that were just written, which in a browser is a download.
void handOver(const std::vector<std::filesystem::path>& files);

/// The address of the browser version, if it is known without asking.
QString siteAddress();

} // namespace warpscope::host
