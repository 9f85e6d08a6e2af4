#include "app/platform/this_process.h"

#ifndef _WIN32 // See this_process_windows.cpp.

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <sys/ioctl.h>
#include <unistd.h>

namespace warpscope {
namespace {

constexpr int kUsualTerminalColumns = 80;

std::FILE* fileOfStream(StandardStream stream) {
    return stream == StandardStream::Output ? stdout : stderr;
}

} // namespace

void becomeProgram(const std::filesystem::path& program, char** argv) {
    execv(program.c_str(), argv);
}

void endBySignal(int number) {
    std::raise(number);
}

void joinParentConsole() {}
void closeOwnConsole() {}
void showUnseenErrors() {}
void useBinaryStandardInput() {}

std::error_code writeToStream(StandardStream stream, std::string_view text) {
    std::FILE* file = fileOfStream(stream);
    if (std::fwrite(text.data(), 1, text.size(), file) != text.size() || std::fflush(file) != 0)
        return {errno, std::generic_category()};
    return {};
}

std::optional<int> terminalColumns(StandardStream stream) {
    winsize size{};
    if (ioctl(fileno(fileOfStream(stream)), TIOCGWINSZ, &size) != 0)
        return std::nullopt;
    return size.ws_col > 0 ? size.ws_col : kUsualTerminalColumns;
}

} // namespace warpscope

#endif
