#include "model/base/child_process.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <thread>

#ifdef _WIN32
#define NOMINMAX
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <csignal>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace warpscope {
namespace {

/// A child's stream is a nameless file rather than a pipe, so neither side can block the other.
class ChildStream {
public:
    explicit ChildStream(const std::string& text = {}) : file(std::tmpfile(), &closeFile) {
        ready = file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
                std::fseek(file.get(), 0, SEEK_SET) == 0;
    }

    bool isReady() const { return ready; }
    std::FILE* get() const { return file.get(); }

    std::string read(std::size_t maxBytes) const {
        std::string text;
        std::array<char, 65536> chunk{};
        if (std::fseek(file.get(), 0, SEEK_SET) != 0)
            return text;
        while (text.size() < maxBytes) {
            const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
            if (count == 0)
                break;
            text.append(chunk.data(), std::min(count, maxBytes - text.size()));
        }
        return text;
    }

private:
    static void closeFile(std::FILE* open) { std::fclose(open); }

    std::unique_ptr<std::FILE, void (*)(std::FILE*)> file;
    bool ready = false;
};

using ChildStreams = std::array<ChildStream, 3>;

#ifdef _WIN32

constexpr char kPathListSeparator = ';';
constexpr const char* kProgramSuffix = ".exe";

HANDLE handleOf(const ChildStream& stream) {
    return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream.get())));
}

std::uint64_t bytesIn(const ChildStream& stream) {
    return _filelengthi64(_fileno(stream.get()));
}

/// By the rules of CommandLineToArgvW: backslashes are doubled only before a quote.
std::wstring quotedArgument(const std::filesystem::path& argument) {
    std::wstring quoted = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t c : argument.native()) {
        if (c == L'"')
            quoted.append(backslashes + 1, L'\\');
        backslashes = c == L'\\' ? backslashes + 1 : 0;
        quoted += c;
    }
    return quoted.append(backslashes, L'\\') + L"\" ";
}

class Child {
public:
    Child(const ChildCommand& command, const ChildStreams& streams)
        : job(CreateJobObjectW(nullptr, nullptr)) {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
            (command.memoryLimitBytes != 0 ? JOB_OBJECT_LIMIT_JOB_MEMORY : 0);
        limits.JobMemoryLimit = command.memoryLimitBytes;
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);

        std::wstring line = quotedArgument(command.program);
        for (const std::string& argument : command.arguments)
            line += quotedArgument(std::u8string(argument.begin(), argument.end()));
        for (const ChildStream& stream : streams)
            SetHandleInformation(handleOf(stream), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        STARTUPINFOW startup{.cb = sizeof(STARTUPINFOW),
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = handleOf(streams[0]),
                             .hStdOutput = handleOf(streams[1]),
                             .hStdError = handleOf(streams[2])};
        PROCESS_INFORMATION started{};
        if (!CreateProcessW(command.program.c_str(), line.data(), nullptr, nullptr, TRUE,
                            CREATE_NO_WINDOW | CREATE_SUSPENDED, nullptr, nullptr, &startup,
                            &started))
            return;
        process = started.hProcess;
        AssignProcessToJobObject(job, process);
        ResumeThread(started.hThread);
        CloseHandle(started.hThread);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        CloseHandle(job);
        if (process)
            CloseHandle(process);
    }

    bool hasEnded(ChildResult& result) {
        if (!process)
            return true;
        if (WaitForSingleObject(process, 0) != WAIT_OBJECT_0)
            return false;
        constexpr DWORD kFirstExceptionCode = 0xC0000000;
        DWORD status = 0;
        GetExitCodeProcess(process, &status);
        result.end =
            status >= kFirstExceptionCode ? ChildResult::End::Crashed : ChildResult::End::Exited;
        result.status = static_cast<int>(status);
        return true;
    }

private:
    HANDLE job = nullptr;
    HANDLE process = nullptr;
};

#else

constexpr char kPathListSeparator = ':';
constexpr const char* kProgramSuffix = "";
constexpr int kNotStartedStatus = 127;

std::uint64_t bytesIn(const ChildStream& stream) {
    struct stat status {};
    return fstat(fileno(stream.get()), &status) == 0 ? status.st_size : 0;
}

void lowerLimit(int resource, rlim_t value) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, value);
    setrlimit(resource, &limit);
}

class Child {
public:
    Child(const ChildCommand& command, const ChildStreams& streams) {
        // All is prepared first: a copy of a program with threads must not allocate.
        std::vector<char*> arguments{const_cast<char*>(command.program.c_str())};
        for (const std::string& argument : command.arguments)
            arguments.push_back(const_cast<char*>(argument.c_str()));
        arguments.push_back(nullptr);
        std::array<int, 3> descriptors{};
        for (std::size_t i = 0; i < descriptors.size(); ++i) {
            descriptors[i] = fileno(streams[i].get());
            fcntl(descriptors[i], F_SETFD, FD_CLOEXEC);
        }
        id = fork();
        if (id == 0)
            become(command, arguments, descriptors);
        if (id > 0)
            setpgid(id, id);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (id > 0) {
            kill(-id, SIGKILL);
            waitpid(id, nullptr, 0);
        }
    }

    bool hasEnded(ChildResult& result) {
        if (id < 0)
            return true;
        int status = 0;
        const pid_t ended = waitpid(id, &status, WNOHANG);
        if (ended == 0)
            return false;
        id = -1;
        if (ended < 0 || !WIFEXITED(status)) {
            result.end = ChildResult::End::Crashed;
        } else if (WEXITSTATUS(status) != kNotStartedStatus) {
            result.end = ChildResult::End::Exited;
            result.status = WEXITSTATUS(status);
        }
        return true;
    }

private:
    [[noreturn]] static void become(const ChildCommand& command, std::vector<char*>& arguments,
                                    const std::array<int, 3>& descriptors) {
        setpgid(0, 0); // so that its own children end with it
        for (int i = 0; i < 3; ++i) {
            dup2(descriptors[i], i);
            fcntl(i, F_SETFD, 0);
        }
        if (command.memoryLimitBytes != 0)
            lowerLimit(RLIMIT_AS, command.memoryLimitBytes);
        // This still holds if we are killed first.
        lowerLimit(RLIMIT_CPU, 2 * (command.timeLimit / std::chrono::seconds(1) + 1));
        lowerLimit(RLIMIT_CORE, 0);
        execv(arguments[0], arguments.data());
        _exit(kNotStartedStatus);
    }

    pid_t id = -1;
};

#endif

void awaitChild(const ChildCommand& command, const ChildStreams& streams, const Control& control,
                ChildResult& result) {
    const auto deadline = std::chrono::steady_clock::now() + command.timeLimit;
    Child child(command, streams);
    while (!child.hasEnded(result)) {
        control.throwIfCancelled();
        if (std::chrono::steady_clock::now() > deadline) {
            result.end = ChildResult::End::TimedOut;
            return;
        }
        if (bytesIn(streams[1]) + bytesIn(streams[2]) > command.outputLimitBytes)
            return;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

} // namespace

ChildResult runChild(const ChildCommand& command, const Control& control) {
    ChildResult result;
    const ChildStreams streams{ChildStream(command.input), ChildStream(), ChildStream()};
    for (const ChildStream& stream : streams) {
        if (!stream.isReady()) {
            result.errors = "cannot write a temporary file";
            return result;
        }
    }
    awaitChild(command, streams, control, result);
    if (bytesIn(streams[1]) + bytesIn(streams[2]) > command.outputLimitBytes)
        result.end = ChildResult::End::TooMuchOutput;
    result.output = streams[1].read(command.outputLimitBytes);
    result.errors = streams[2].read(command.outputLimitBytes);
    return result;
}

std::optional<std::filesystem::path>
findProgram(const std::string& name, const std::vector<std::filesystem::path>& firstFolders) {
    std::vector<std::filesystem::path> folders = firstFolders;
    std::istringstream list(environmentVariable("PATH"));
    for (std::string folder; std::getline(list, folder, kPathListSeparator);)
        folders.emplace_back(folder);
    for (const std::filesystem::path& folder : folders) {
        std::filesystem::path program = folder / (name + kProgramSuffix);
        std::error_code ignored;
        if (!folder.empty() && std::filesystem::is_regular_file(program, ignored))
            return program;
    }
    return std::nullopt;
}

std::optional<std::filesystem::path> findHelperProgram(const std::string& name) {
    const std::filesystem::path own = ownProgramFolder();
    return findProgram(name, {own, own / WARPSCOPE_HELPERS_FROM_PROGRAM});
}

void becomeProgram(const std::filesystem::path& program, [[maybe_unused]] char** argv) {
#ifdef _WIN32
    // Its exec does not keep the shell waiting, so this program stays until the other has ended.
    std::wstring line = GetCommandLineW();
    STARTUPINFOW startup{.cb = sizeof(STARTUPINFOW)};
    PROCESS_INFORMATION started{};
    if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                        &startup, &started))
        return;
    SetConsoleCtrlHandler(nullptr, TRUE);
    WaitForSingleObject(started.hProcess, INFINITE);
    DWORD status = 1;
    GetExitCodeProcess(started.hProcess, &status);
    ExitProcess(status);
#else
    execv(program.c_str(), argv);
#endif
}

std::filesystem::path ownProgramFolder() {
#if defined(_WIN32)
    std::array<wchar_t, 32768> name{};
    GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size()));
    const std::filesystem::path program = name.data();
#elif defined(__APPLE__)
    std::array<char, 4096> name{};
    std::uint32_t size = name.size();
    _NSGetExecutablePath(name.data(), &size);
    const std::filesystem::path program = name.data();
#else
    const std::filesystem::path program = "/proc/self/exe";
#endif
    std::error_code ignored;
    return std::filesystem::canonical(program, ignored).parent_path();
}

std::string environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

void useBinaryStandardStreams() {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
}

std::optional<int> terminalColumns(std::FILE* stream) {
    constexpr int kUsualColumns = 80;
#ifdef _WIN32
    const auto console = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
    DWORD mode = 0;
    if (!GetConsoleMode(console, &mode) ||
        !SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return std::nullopt;
    return kUsualColumns;
#else
    winsize size{};
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return std::nullopt;
    return size.ws_col > 0 ? size.ws_col : kUsualColumns;
#endif
}

DynamicLibrary::DynamicLibrary(const std::filesystem::path& path) {
#ifdef _WIN32
    handle = LoadLibraryExW(path.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!handle)
        throw std::runtime_error(path.string() + ": error " + std::to_string(GetLastError()));
#else
    handle = dlopen(path.c_str(), RTLD_LAZY);
    if (!handle)
        throw std::runtime_error(dlerror());
#endif
}

void* DynamicLibrary::symbol(const char* name) const {
#ifdef _WIN32
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle), name));
#else
    return dlsym(handle, name);
#endif
}

} // namespace warpscope
