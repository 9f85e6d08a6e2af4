// What a scenario reads: its own bytes, its headers, its data and the traces of a kernel list.

#include "app/platform/disk_files.h"
#include "app/platform/open_input.h"
#include "model/base/diagnostic_codes.h"
#include "model/launch/builtin_front_end.h"
#include "model/simulation/simulate.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"
#include "tests/support/unix_only.h"

using namespace warpscope;
using namespace warpscope::test;
namespace fs = std::filesystem;

namespace {

/// Lanes STEP floats apart touch 4 * STEP sectors, up to 32.
constexpr const char* kStridedKernel =
    "__global__ void k(float* a) { a[STEP * threadIdx.x] = 0; }\n"
    "//@ block 32\n//@ grid 1\n";

Run runPath(const fs::path& path, const std::vector<fs::path>& includeFolders = {}) {
    Scenario scenario = openInput(path).scenario;
    scenario.overrides = {.settings = {.compiler = Compiler::Builtin},
                          .includeFolders = includeFolders};
    return simulate(scenario);
}

/// The code of the error, or else the number of sectors stored.
QString outcomeOf(const Run& run) {
    for (const Diagnostic& diagnostic : run.diagnostics) {
        if (diagnostic.severity == Severity::Error)
            return QString::fromStdString(std::string(diagnostic.code));
    }
    return QString::number(run.report.counters().total().demand.sectors);
}

fs::path folderToAllowOf(const Run& run) {
    return std::ranges::find(run.diagnostics, codes::kOutsideFolder, &Diagnostic::code)
        ->folderToAllow;
}

} // namespace

class ReadingTest : public QObject {
    Q_OBJECT

private slots:
    void undecodableBytesChangeNothingOrStop_data() {
        QTest::addColumn<QByteArray>("lines");
        QTest::addColumn<QString>("outcome");
        const auto row = [](const char* name, const char* lines, const char* outcome) {
            QTest::newRow(name) << QByteArray(lines) << outcome;
        };
        const char* stop = "undecodable-text";
        row("Shift-JIS", "// \x93\xFA\x96\x7B\x8C\xEA\ni *= 8;", "32");
        row("a lead byte ends the line", "// caf\xE9\ni *= 8; /* \xE9*/", "32");
        row("0x5C swallows code", "// \x95\x5C\ni *= 8;", stop);
        row("0x5C before CRLF", "// \x95\x5C\r\ni *= 8;", stop);
        row("0x5C after what is valid by chance", "// \xFF\xC4\xA3\x5C\ni *= 8;", stop);
        row("0x5C swallows a macro", "// \x95\x5C\n#define X\ni *= 8;", stop);
        row("0x5C swallows a comment", "// \x95\x5C\n// more\ni *= 8;", "32");
        row("0x5C swallows nothing", "// \x95\x5C\n\ni *= 8;", "32");
        row("0x5C in a block comment", "/* \x95\x5C\n\x95\x5C*/ i *= 8;", "32");
        row("0x5C inside a line", "// \x95\x5C\x8E\xA6\ni *= 8;", "32");
        row("0x5C inside a string", "printf(\"\x95\x5C\\n\"); i *= 8;", "32");
        row("0x5C keeps a string open", "printf(\"\x95\x5C\"); i *= 8;", stop);
        row("a real escape in Latin-1", "printf(\"\\\"caf\xE9\\\"\"); i *= 8;", "32");
        row("a real continuation in UTF-8", "// 表\\\ni *= 8;", "4");
        row("outside a comment", "i *=\xA0 8;", "invalid-input");
    }

    void undecodableBytesChangeNothingOrStop() {
        QFETCH(QByteArray, lines);
        QFETCH(QString, outcome);
        const std::string text = "__global__ void k(float* a) {\nint i = threadIdx.x;\n" +
                                 lines.toStdString() + "\na[i] = 0; }\n//@ block 32\n//@ grid 1\n";
        QCOMPARE(outcomeOf(runPath(ScratchFolder().write("k.cu", text))), outcome);
    }

    /// Headers, data and traces are decoded in pieces, which may end anywhere in these lines.
    void aLongFileReadsAsAShortOneDoes() {
        const std::string line = "\xE9\n\xF0\x9D\x9B\xBC\xE3\x81*\xC3\xA9\n";
        for (std::size_t shift = 0; shift < line.size(); ++shift) {
            std::string bytes = "\xEF\xBB\xBF" + std::string(shift, ' ');
            std::string text(shift, ' ');
            for (int count = 0; count < 22'000; ++count) {
                bytes += line;
                text += "\uFFFD\n𝛼\uFFFD\uFFFD*é\n";
            }
            for (int count = 0; count < 80'000; ++count) {
                bytes += "plain \n";
                text += "plain \n";
            }
            QVERIFY(readText(fileOfBytes("long", bytes), 2 << 20) == text);
        }
    }

    void aHeaderThatExistsIsNeverGuessedAt_data() {
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("place");
        QTest::addColumn<QString>("folder");
        QTest::newRow("by its path") << "\"../../cfg/c.h\""
                                     << "cfg/c.h"
                                     << "cfg";
        QTest::newRow("a sibling") << "\"c.h\""
                                   << "lib/include/c.h"
                                   << "lib/include";
        QTest::newRow("further up") << "<c.h>"
                                    << "include/c.h"
                                    << "include";
        QTest::newRow("the parent") << "\"c.h\""
                                    << "lib/c.h"
                                    << "lib";
        QTest::newRow("with a folder") << "\"my/c.h\""
                                       << "include/my/c.h"
                                       << "include";
        QTest::newRow("named like CUDA's") << "\"cuda_cfg.h\""
                                           << "common/cuda_cfg.h"
                                           << "common";
    }

    void aHeaderThatExistsIsNeverGuessedAt() {
        QFETCH(QString, written);
        QFETCH(QString, place);
        QFETCH(QString, folder);
        const ScratchFolder project;
        project.write(place.toStdString(), "#define STEP 2\n");
        const fs::path source = project.write("lib/src/k.cu", "#include " + written.toStdString() +
                                                                  "\n" + kStridedKernel);
        const Run stopped = runPath(source);
        QCOMPARE(outcomeOf(stopped), "outside-folder");
        QCOMPARE(folderToAllowOf(stopped), fs::canonical(project.path() / folder.toStdString()));
        QCOMPARE(outcomeOf(runPath(source, {folderToAllowOf(stopped)})), "8");
    }

    void aHeaderInTheScenariosOwnIncludeFolderIsRead() {
        const ScratchFolder project;
        project.write("include/c.h", "#define STEP 2\n");
        const std::string text = "#if __has_include(\"c.h\")\n#include \"c.h\"\n#else\n"
                                 "#define STEP 1\n#endif\n";
        QCOMPARE(outcomeOf(runPath(project.write("k.cu", text + kStridedKernel))), "8");
        QCOMPARE(outcomeOf(runPath(project.write("src/k.cu", text + kStridedKernel))),
                 "outside-folder");
        // Another project's header is not this one's.
        project.write("other/.git", "");
        QCOMPARE(outcomeOf(runPath(project.write("other/k.cu", text + kStridedKernel))), "4");
    }

    void aKernelListFollowsNoLinkOutOfItsFolder() {
        SKIP_UNLESS_UNIX();
        const ScratchFolder root;
        const fs::path list = root.write("in/kernelslist.g", "kernel-1.traceg\n");
        root.write("out/t", readFile(projectPath("samples/traces/transpose/kernel-1.traceg")));
        fs::create_symlink("../out/t", root.path() / "in/kernel-1.traceg");
        const Run stopped = runPath(list);
        QCOMPARE(outcomeOf(stopped), "outside-folder");
        QCOMPARE(runPath(list, {folderToAllowOf(stopped)}).report.launches.size(), 1U);
    }

    void dataIsReadRightlyOrRefusedWithTheCause_data() {
        QTest::addColumn<QString>("declaration");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* declaration, const char* file, const char* expected) {
            QTest::addRow("%s: %s", declaration, QByteArray(file).replace('\n', '|').constData())
                << declaration << file << expected;
        };
        row("float w[]", "weight\n0,5\n0,75\n1,25\n", "decimal comma");
        row("float w[6]", "weight\n0,5\n0,75\n1,25\n", "decimal comma");
        row("float w[]", "0,5\n3\n-1,25E-03\n", "decimal comma");
        row("float w[]", "1.234,5\n2.000,25\n", "decimal comma");
        row("float w[]", "\"0,5\"\n\"0,75\"\n", "decimal comma");
        row("float w[]", "a;b\n0,5;1,5\n", "decimal comma");
        row("float w[]", "0,5\t1,5\n2,5\t3,5\n", "decimal comma");
        row("float w[]", "x,y\n0,5,1,25\n", "decimal comma");
        row("float w[]", "7,05,3,5,9,25", "decimal comma");
        row("int w[]", "size\n3,0\n7,0\n", "decimal comma");
        row("int w[]", "512\n1,200\n12,345,678\n", "thousands");
        row("float w[]", "1,234.5\n2,345.5\n", "thousands");
        row("int w[]", "1,024", "thousands");
        row("int w[]", "n\n1,23,456\n", "thousands");
        row("int w[]", "500\n1.000\n2.000\n", "thousands");
        row("int w[]", "1\u202F234\n5\u202F678\n", "thousands");
        row("int w[]", "1 234\t7\n5\t9\n", "thousands");
        row("int w[]", "Lab 3\na,b\n4,5\n", "'a', which is not a value");
        row("int w[]", "1'234\n", "thousands");
        row("float w[]", "0,2.5\n1,7.5\n2,1.5\n", "may be an index");
        row("int w[]", "id,v\n1,9\n2,7\n", "may be an index");
        row("float w[]", "0,1\n0.5,0.25\n1.5,2.5\n", "names of the columns");

        row("float w[]", ",weight\n0,0.5\n1,0.75\n", "= 0.5 0.75");
        row("float w[]", ",0\n0,0.5\n1,0.75\n", "= 0.5 0.75");
        row("float w[][2]", ",0,1\n0,5,6\n1,7,8\n", "= 5 6 7 8");
        row("float w[][2]", ",w\n0,5\n1,7\n", "= 5 7");
        row("int w[]", ",w\n3,5\n17,6\n", "= 5 6");
        row("int w[]", "\tw\n3\t5\n17\t6\n", "= 5 6");
        row("int w[]", "\"\",\"x\"\n\"1\",5\n\"2\",6\n", "= 5 6");
        row("int w[]", "\"x\"\n\"1\" 5\n\"2\" 6\n", "= 5 6");
        row("int w[]", "Unnamed: 0,w\n0,5\n1,6\n", "= 5 6");
        row("int w[]", "index;w\n0;5\n1;6\n", "= 5 6");
        row("float w[3]", "0,2.5\n1,7.5\n2,1.5\n", "= 2.5 7.5 1.5");
        row("int w[6]", "0,2\n1,7\n2,1\n", "= 0 2 1 7 2 1");
        row("int w[][2]", "0,2\n1,7\n2,1\n", "= 0 2 1 7 2 1");
        row("float2 w[]", "0,5\n3,75\n", "= 0 5 3 75");
        row("int w[]", "0,5\n3,75\n", "= 0 5 3 75");
        row("int w[]", "a,b\n1,200\n7,400\n", "= 1 200 7 400");
        row("int w[]", "100,200,300", "= 100 200 300");
        row("int w[]", "0\n1\n2\n", "= 0 1 2");
        row("int w[]", "values\n4,8,15,16\n", "= 4 8 15 16");
        row("int w[]", "0.000\n1.000\n", "= 0 1");
        row("int w[]", "# a b\n4 5\n6 7\n", "= 4 5 6 7");
        row("int w[]", ",a,b\n,4,5\n,6,7\n", "= 4 5 6 7");
        row("int w[]", "007,008\n010,011\n", "= 7 8 10 11");
    }

    void dataIsReadRightlyOrRefusedWithTheCause() {
        QFETCH(QString, declaration);
        QFETCH(QString, file);
        QFETCH(QString, expected);
        const ScratchFolder folder;
        folder.write("w.csv", file.toStdString());
        const Scenario scenario =
            openInput(folder.write("k.cu", "//@ buffer " + declaration.toStdString() +
                                               " = file(\"w.csv\")\nw[0]\n"))
                .scenario;
        try {
            Diagnostics diagnostics;
            const ir::Program program =
                translateAsWritten(scenario, configure({}, diagnostics), diagnostics, {}).program;
            std::vector<std::int32_t> words(program.arrays.at(0).info.bytes / 4);
            program.arrays.at(0).fill(0, std::as_writable_bytes(std::span(words)));
            QString values = "=";
            for (const std::int32_t word : words)
                values += ' ' + (declaration.startsWith("int")
                                     ? QString::number(word)
                                     : QString::number(std::bit_cast<float>(word)));
            QCOMPARE(values, expected);
        } catch (const InputError& error) {
            QVERIFY2(QString(error.what()).contains(expected), error.what());
        }
    }
};

WARPSCOPE_TEST(ReadingTest)
#include "reading_test.moc"
