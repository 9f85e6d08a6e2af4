#include "tests/cli/program.h"

namespace warpscope::test {

Program::Program() {
    std::filesystem::copy(projectPath("samples"), folder_.path() / "samples",
                          std::filesystem::copy_options::recursive);
}

void Program::prepare(QProcess& process) const {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE"})
        environment.remove(name);
    environment.insert("PATH", QCoreApplication::applicationDirPath() + QDir::listSeparator() +
                                   environment.value("PATH"));
    const QString folder = QString::fromStdU16String(folder_.path().u16string());
    environment.insert("XDG_RUNTIME_DIR", folder);
    environment.insert("TMPDIR", QString::fromStdU16String(temporaries_.path().u16string()));
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder);
}

ProgramResult Program::execute(const QString& program, const QStringList& arguments,
                               const QByteArray& input) const {
    constexpr int kPatienceMs = 250'000;
    QProcess process;
    prepare(process);
    process.start(program, arguments);
    process.write(input);
    process.closeWriteChannel();
    const bool ended =
        process.waitForFinished(kPatienceMs) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(),
            process.readAllStandardError()};
}

ProgramResult Program::run(const QStringList& arguments, const QByteArray& input) const {
    return execute(programPath(), arguments, input);
}

ProgramResult Program::shell(const QString& line) const {
    return execute("bash", {"-o", "pipefail", "-c", line}, {});
}

} // namespace warpscope::test
