// Runs the test file named by the first argument, or all of them. Other arguments go to QtTest.

#include "tests/support/test.h"

#include <QApplication>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

namespace warpscope::test {
namespace {

/// Makes CTest list a file as skipped, rather than passed, if any of its tests was skipped.
constexpr int kSkippedStatus = 77;

auto& suites() {
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> byFileStem;
    return byFileStem;
}

} // namespace

bool registerSuite(const char* file, std::function<std::unique_ptr<QObject>()> make) {
    return suites().emplace(std::filesystem::path(file).stem().string(), std::move(make)).second;
}

std::filesystem::path projectPath(const std::filesystem::path& relative) {
    const std::filesystem::path programs = QCoreApplication::applicationDirPath().toStdU16String();
    return (programs / PROJECT_FROM_PROGRAMS / relative).lexically_normal();
}

std::filesystem::path sharedPath(const std::filesystem::path& relative) {
    return projectPath("../shared") / relative;
}

std::string readFile(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path.string());
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

QString programPath() {
    return QCoreApplication::applicationDirPath() + "/warpscope";
}

} // namespace warpscope::test

int main(int argc, char** argv) {
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    if (qEnvironmentVariableIsEmpty("RC_PARAMS"))
        qputenv("RC_PARAMS", "seed=1");
    // QtTest would attach a debugger to a crashed test, and can wait for it forever.
    qputenv("QTEST_DISABLE_STACK_DUMP", "1");
    // Without a console, QtTest on Windows would write only to a debugger.
    qputenv("QT_FORCE_STDERR_LOGGING", "1");
    const QApplication application(argc, argv);
    QStandardPaths::setTestModeEnabled(true);
    // Kernels are compiled by default. The tests share their results, and keep them in the build.
    if (qEnvironmentVariableIsEmpty("WARPSCOPE_CACHE"))
        qputenv("WARPSCOPE_CACHE", (QApplication::applicationDirPath() + "/../cache").toUtf8());

    QStringList arguments = QApplication::arguments();
    const std::string chosen = arguments.size() > 1 ? arguments.takeAt(1).toStdString() : "";
    if (!chosen.empty() && !warpscope::test::suites().contains(chosen)) {
        std::cerr << "no test file is named " << chosen << "\n";
        return 2;
    }
    // QtTest's status does not tell a skipped test from a passed one, but its log does.
    const QTemporaryDir folder;
    const QString log = folder.filePath("log.txt");
    arguments << "-o"
              << "-,txt"
              << "-o" << log + ",txt";
    int failures = 0;
    bool skipped = false;
    for (const auto& [name, make] : warpscope::test::suites()) {
        if (!chosen.empty() && chosen != name)
            continue;
        failures += QTest::qExec(make().get(), arguments);
        QFile lines(log);
        skipped |= lines.open(QIODevice::ReadOnly) && lines.readAll().contains("\nSKIP ");
    }
    if (failures > 0)
        return 1;
    return skipped ? warpscope::test::kSkippedStatus : 0;
}
