#include "tests/cli/program.h"

using namespace warpscope;
using namespace warpscope::test;

namespace {

QString projectText(const QString& file) {
    return QString::fromStdString(readFile(projectPath(file.toStdString())));
}

/// Blocks marked as text hold synopses, output, and commands that need the reader's own files.
QStringList commandsOnPage(QString page) {
    static const QRegularExpression runsProgram("(^|\\| *|&& *)warpscope( |$)");
    QStringList commands;
    std::optional<QString> language;
    for (QString line : page.replace("\\\n", "").split('\n')) {
        line = line.trimmed();
        if (line.startsWith("$ "))
            line.remove(0, 2);
        if (line.startsWith("```"))
            language = language ? std::nullopt : std::optional(line.mid(3));
        else if (language && *language != "text" && line.contains(runsProgram))
            commands << line;
    }
    return commands;
}

QStringList matchesIn(const QString& text, const QString& pattern) {
    QStringList matches;
    for (const auto& match : QRegularExpression(pattern).globalMatch(text))
        matches << match.captured(1);
    return matches;
}

} // namespace

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        const QString help = program_.run({"--help"}).output;
        commands_ = matchesIn(help.section("Commands:", 1).section("\n\n", 0, 0), "\n  ([a-z]+) ");
        QVERIFY(commands_.contains("run") && commands_.contains("gpus"));
    }

    void everyDocumentedCommandRuns_data() {
        QTest::addColumn<QStringList>("lines");
        QStringList pages{"README.md"};
        for (const QString& page : QDir(projectPath("docs")).entryList({"*.md"}))
            pages << "docs/" + page;
        for (const QString& page : pages) {
            if (const QStringList lines = commandsOnPage(projectText(page)); !lines.isEmpty())
                QTest::newRow(qPrintable(page)) << lines;
        }
    }

    void everyDocumentedCommandRuns() {
        QFETCH(QStringList, lines);
        const Program program;
        for (const QString& line : lines) {
            const ProgramResult result = program.shell(line);
            // A line that opens the window has had its arguments and its input checked by then.
            QVERIFY2(result.status == 0 || result.errors.contains("the window needs a display"),
                     qPrintable(line + "\n" + result.errors));
        }
    }

    void theManualPageNamesEveryCommandAndOption() {
        const QString page = projectText("resources/warpscope.1").replace("\\-", "-");
        for (const QString& command : commands_) {
            QVERIFY2(page.contains(".SS " + command), qPrintable(command));
            const QString help = program_.run({command, "--help"}).output;
            for (const QString& option : matchesIn(help, "\n  (?:-.,)?(--[a-z0-9-]+)"))
                QVERIFY2(page.contains(option), qPrintable(command + " " + option));
        }
    }

    void theShellCompletesWords_data() {
        QTest::addColumn<QString>("offered");
        QTest::newRow("ru") << "run";
        QTest::newRow("run --mea") << "--measured";
        QTest::newRow("run --arch sm_9") << "sm_90";
        QTest::newRow("run --arch = sm_9") << "sm_90";
        QTest::newRow("--scheduler g") << "greedy";
    }

    void theShellCompletesWords() {
        QFETCH(QString, offered);
        program_.folder().write("completion",
                                readFile(projectPath("resources/completion/warpscope.bash")));
        const ProgramResult result = program_.shell(
            QString("source completion; COMP_WORDS=(warpscope %1); "
                    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _warpscope; echo ${COMPREPLY[*]}")
                .arg(QTest::currentDataTag()));
        QCOMPARE(result.output.trimmed(), offered);
    }

private:
    Program program_;
    QStringList commands_;
};

WARPSCOPE_TEST(ManualTest)
#include "manual_test.moc"
