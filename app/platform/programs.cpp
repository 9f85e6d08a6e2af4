#include "app/platform/programs.h"

#include "app/platform/windows_job.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>
#include <QStandardPaths>

#include <algorithm>
#include <array>

#ifdef Q_OS_UNIX
#include <csignal>
#include <sys/resource.h>
#include <unistd.h>
#endif
#ifdef Q_OS_MACOS
#include <mach-o/dyld.h>
#endif

namespace warpscope {
namespace {

QString textOfPath(const std::filesystem::path& path) {
    return QString::fromStdU16String(path.u16string());
}

#if QT_CONFIG(process)
constexpr int kMillisecondsBetweenChecks = 10;

/// It takes the programs that it starts with it when it ends, as nvcc starts several.
class LimitedProcess final : public QProcess {
public:
    explicit LimitedProcess([[maybe_unused]] const ProgramCall& call) {
#ifdef Q_OS_UNIX
        setChildProcessModifier([bytes = call.memoryLimitBytes, time = call.timeLimit] {
            setpgid(0, 0);
            if (bytes != 0)
                lowerLimit(RLIMIT_AS, bytes);
            // This still holds if we are killed first.
            lowerLimit(RLIMIT_CPU, 2 * (time / std::chrono::seconds(1) + 1));
            lowerLimit(RLIMIT_CORE, 0);
        });
#else
        job_.emplace(JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, call.memoryLimitBytes);
        connect(this, &QProcess::started, this, [this] { job_->add(processId()); });
#endif
    }
    ~LimitedProcess() override {
        if (state() == NotRunning)
            return;
#ifdef Q_OS_UNIX
        ::kill(-static_cast<pid_t>(processId()), SIGKILL);
#endif
        kill();
        waitForFinished();
    }
    LimitedProcess(const LimitedProcess&) = delete;
    LimitedProcess& operator=(const LimitedProcess&) = delete;

private:
#ifdef Q_OS_UNIX
    static void lowerLimit(int resource, rlim_t value) {
        rlimit limit{};
        getrlimit(resource, &limit);
        limit.rlim_cur = std::min(limit.rlim_cur, value);
        setrlimit(resource, &limit);
    }
#else
    std::optional<WindowsJob> job_;
#endif
};
#endif

std::optional<std::filesystem::path> executableAmong(const std::string& name,
                                                     const QStringList& folders) {
    const QString found = QStandardPaths::findExecutable(QString::fromStdString(name), folders);
    if (found.isEmpty())
        return std::nullopt;
    return found.toStdU16String();
}

/// Commands that only print have no application object, which Qt needs to tell.
std::filesystem::path folderOfThisProgram() {
    if (QCoreApplication::instance() != nullptr)
        return QCoreApplication::applicationDirPath().toStdU16String();
#if defined(Q_OS_WIN)
    std::array<wchar_t, 4096> program{};
    GetModuleFileNameW(nullptr, program.data(), program.size());
#elif defined(Q_OS_MACOS)
    std::array<char, 4096> program{};
    std::uint32_t size = program.size();
    _NSGetExecutablePath(program.data(), &size);
#else
    const std::string_view program = "/proc/self/exe";
#endif
    std::error_code ignored;
    const std::filesystem::path named(program.begin(), std::ranges::find(program, 0));
    return std::filesystem::weakly_canonical(named, ignored).parent_path();
}

} // namespace

#if QT_CONFIG(process)
ProgramResult runProgram(const ProgramCall& call, const Control& control) {
    using enum ProgramResult::End;
    QStringList arguments;
    for (const std::string& argument : call.arguments)
        arguments << QString::fromStdString(argument);
    LimitedProcess process(call);
    process.setWorkingDirectory(textOfPath(call.workingFolder));
    process.start(textOfPath(call.program), arguments);
    if (!process.waitForStarted(-1))
        return {.end = NotStarted, .errors = process.errorString().toStdString()};
    process.write(call.input.data(), std::ssize(call.input));
    process.closeWriteChannel();

    ProgramResult result{.end = Exited};
    const QDeadlineTimer deadline(call.timeLimit);
    for (bool running = true; running && result.end == Exited;) {
        control.throwIfCancelled();
        process.waitForFinished(kMillisecondsBetweenChecks);
        running = process.state() != QProcess::NotRunning;
        result.output += process.readAllStandardOutput().toStdString();
        result.errors += process.readAllStandardError().toStdString();
        if (result.output.size() + result.errors.size() > call.outputLimitBytes)
            result.end = TooMuchOutput;
        else if (running && deadline.hasExpired())
            result.end = TimedOut;
        else if (!running && process.exitStatus() == QProcess::CrashExit)
            result.end = Crashed;
    }
    result.status = process.exitCode();
    return result;
}
#else
ProgramResult runProgram(const ProgramCall& /*call*/, const Control& /*control*/) {
    return {.errors = "a browser runs no other programs"};
}
#endif

std::optional<std::filesystem::path>
findProgramIn(const std::string& name, const std::vector<std::filesystem::path>& folders) {
    QStringList names;
    for (const std::filesystem::path& folder : folders)
        names << textOfPath(folder);
    return names.isEmpty() ? std::nullopt : executableAmong(name, names);
}

std::optional<std::filesystem::path> findProgramOnPath(const std::string& name) {
    return executableAmong(name, {});
}

std::optional<std::filesystem::path> findOwnProgram(const std::string& name) {
    const std::filesystem::path own = folderOfThisProgram();
    return findProgramIn(name, {own, own / WARPSCOPE_HELPERS_FROM_PROGRAM});
}

} // namespace warpscope
