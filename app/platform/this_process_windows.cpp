// The C library's streams translate line ends, and know nothing of a console that is joined later.
// So output goes straight to Windows' handles. Arguments are UTF-8 by the programs' manifest.

#include "app/platform/this_process.h"

#ifdef _WIN32

#include "app/platform/windows_job.h"

#include <QString>

#include <algorithm>
#include <fcntl.h>
#include <io.h>
#include <mutex>

namespace warpscope {
namespace {

struct UnseenErrors {
    std::mutex mutex;
    std::string text;
};

UnseenErrors& unseenErrors() {
    static UnseenErrors errors;
    return errors;
}

HANDLE handleOfStream(StandardStream stream) {
    return GetStdHandle(stream == StandardStream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

bool isConsole(HANDLE handle) {
    DWORD mode = 0;
    return GetConsoleMode(handle, &mode) != 0;
}

/// `write` is WriteFile or WriteConsoleW, which may take only a part.
template <typename Text, typename Write>
std::error_code writeWhole(HANDLE handle, const Text& text, Write write) {
    constexpr std::size_t kMostAtOnce = 1 << 20;
    DWORD written = 0;
    for (std::size_t at = 0; at < text.size(); at += written) {
        if (!write(handle, &text[at], std::min(text.size() - at, kMostAtOnce), &written, nullptr))
            return {static_cast<int>(GetLastError()), std::system_category()};
    }
    return {};
}

} // namespace

/// Its exec does not keep the shell waiting, so this program stays until the other has ended.
void becomeProgram(const std::filesystem::path& program, char** /*argv*/) {
    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    std::wstring line = GetCommandLineW();
    PROCESS_INFORMATION other{};
    if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                        &start, &other))
        return;
    // It ends if we are killed, but a browser that it has opened stays.
    const WindowsJob job(JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK);
    job.add(other.dwProcessId);
    SetConsoleCtrlHandler(nullptr, TRUE); // Ctrl-C is for the other program.
    WaitForSingleObject(other.hProcess, INFINITE);
    DWORD status = 1;
    GetExitCodeProcess(other.hProcess, &status);
    ExitProcess(status);
}

/// The C library would exit with 3, which here means that some traffic was not counted.
void endBySignal(int /*number*/) {
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

void joinParentConsole() {
    AttachConsole(ATTACH_PARENT_PROCESS);
}

void closeOwnConsole() {
    DWORD process = 0;
    if (GetConsoleProcessList(&process, 1) != 1)
        return;
    for (const DWORD stream : {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
        if (isConsole(GetStdHandle(stream)))
            SetStdHandle(stream, nullptr);
    }
    FreeConsole();
}

void showUnseenErrors() {
    const std::scoped_lock lock(unseenErrors().mutex);
    if (const QString text = QString::fromStdString(unseenErrors().text); !text.isEmpty())
        MessageBoxW(nullptr, text.toStdWString().c_str(), L"warpscope", MB_ICONERROR);
}

void useBinaryStandardInput() {
    _setmode(_fileno(stdin), _O_BINARY);
}

std::error_code writeToStream(StandardStream stream, std::string_view text) {
    HANDLE handle = handleOfStream(stream);
    const std::error_code error =
        isConsole(handle)
            ? writeWhole(handle, QString::fromUtf8(text).toStdWString(), WriteConsoleW)
            : writeWhole(handle, text, WriteFile);
    if (error && stream == StandardStream::Errors) {
        const std::scoped_lock lock(unseenErrors().mutex);
        unseenErrors().text += text;
    }
    return error;
}

std::optional<int> terminalColumns(StandardStream stream) {
    HANDLE console = handleOfStream(stream);
    DWORD mode = 0;
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen) ||
        !SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return std::nullopt;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

} // namespace warpscope

#endif
