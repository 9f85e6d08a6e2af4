// warpscope-qt: every command and the window. Users reach it through cli/main.cpp.

#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/export/export_command.h"
#include "app/export/sweep_chart_file.h"
#include "app/platform/programs.h"
#include "app/window/run_window.h"

#include <QFileInfo>

#include <cstdlib>

namespace warpscope {
namespace {

/// Qt aborts when it cannot reach a display, and offers no way to ask first.
void explainMissingDisplay(QtMsgType type, const QMessageLogContext& /*context*/,
                           const QString& message) {
    if (type == QtFatalMsg && message.contains("platform plugin")) {
        printRemark("warpscope: error: the window needs a display, and none could be opened. "
                    "Commands such as `warpscope run FILE` need none; see `warpscope --help`.");
        std::_Exit(kExitBadInput);
    }
    if (type >= QtWarningMsg && type != QtInfoMsg)
        printRemark(message.toStdString());
}

/// The Linux archive brings fontconfig to machines that have no settings for it.
void provideFontSettings() {
    const auto program = findOwnProgram("warpscope-qt");
    const QFileInfo ours(program.value_or("").replace_filename("fonts.conf"));
    if (program && ours.exists() && !QFileInfo::exists("/etc/fonts/fonts.conf") &&
        qEnvironmentVariableIsEmpty("FONTCONFIG_FILE"))
        qputenv("FONTCONFIG_FILE", QFile::encodeName(ours.filePath()));
}

int showWindow(const WindowRequest& request, char** argv) {
    const WindowStart start{request.input, request.path, request.overrides};
    qInstallMessageHandler(explainMissingDisplay);
    int argc = 1; // The arguments are ours, and Qt must not read a snippet as one of its own.
    return runWindow(argc, argv, start);
}

} // namespace
} // namespace warpscope

int main(int argc, char** argv) {
    using namespace warpscope;
    provideFontSettings();
    std::vector<Command> commands = modelCommands(writeSweepChart);
    commands.push_back(exportCommand());
    return runCommandLine(argc, argv, commands,
                          [&](const WindowRequest& request) { return showWindow(request, argv); });
}
