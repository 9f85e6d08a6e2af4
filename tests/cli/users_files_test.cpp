// No command damages a file that it read, and an export brings along all that its run read.

#include "tests/cli/program.h"

using namespace warpscope::test;

class UsersFilesTest : public QObject {
    Q_OBJECT

    /// Its lanes store to floats 0 and 8, which lie in two sectors.
    static void writeProject(const Program& program) {
        const ScratchFolder& folder = program.folder();
        folder.write("inc/config.def", "#pragma once\n#include \"step.h\"\nstruct Once {};\n");
        folder.write("inc/step.h", "#define STEP 4\n");
        folder.write("src/step.h", "#define OFFSET 0\n");
        folder.write("src/at.csv", "0\n2\n");
        folder.write("gpus/mine.json", R"({"format": 1, "base": "sm_80", "name": "Mine"})");
        folder.write("src/k.cu", "#define CONFIG \"config.def\"\n#include CONFIG\n"
                                 "#include \"../inc/config.def\"\n#include \"step.h\"\n"
                                 "//@ buffer int at[2] = file(\"at.csv\")\n//@ buffer float a[64]\n"
                                 "//@ launch k<<<1, 2>>>(a, at)\n//@ compiler builtin\n"
                                 "__global__ void k(float* a, int* at) {\n"
                                 "    a[STEP * at[threadIdx.x] + OFFSET] = 0;\n}\n");
    }

private slots:
    void noOutputReplacesWhatWasRead_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("kept");
        const auto row = [](const char* command, const char* kept) {
            QTest::newRow(command) << command << kept;
        };
        row("$W measure $K -o src/k.cu", "src/k.cu");
        row("$W measure $K -o inc/step.h", "inc/step.h");
        row("$W measure - -o t.cu <t.cu", "t.cu");
        row("$W advise $K -o inc/step.h", "inc/step.h");
        row("$W export $K -o src/k.cu", "src/k.cu");
        row("$W export $K -o src/at.csv", "src/at.csv");
        row("$W export $K --data -o ./src/../src/at.csv", "src/at.csv");
        row("$W export $K --arch gpus/mine.json -o gpus/mine.json", "gpus/mine.json");
        row("ln -s src/k.cu a.svg && $W export $K -o a.svg", "src/k.cu");
        row("ln src/at.csv a.png && $W sweep $K --over STEP=1,2 -o a.png", "src/at.csv");
        row("ln t.cu a-solution.svg && $W export t.cu --worksheet -o a.svg", "t.cu");
        row("ln t.cu f1.png && $W export t.cu -o f%d.png", "t.cu");
        row("ln t.cu b.svg && $W export -e 'a[i]' t.cu -o b.svg", "t.cu");
        row("$W export t.cu -o a.svg && $W advise a.svg -o a.svg", "");
        row("ln samples/traces/transpose/kernel-2.traceg a.csv && "
            "$W export samples/traces/transpose -o a.csv",
            "samples/traces/transpose/kernel-2.traceg");
    }

    void noOutputReplacesWhatWasRead() {
        QFETCH(QString, command);
        QFETCH(QString, kept);
        const Program program;
        writeProject(program);
        program.folder().write("t.cu", "a[i]");
        const auto contents = [&] {
            return kept.isEmpty() ? "" : readFile(program.folder().path() / kept.toStdString());
        };
        const std::string before = contents();
        const ProgramResult result =
            program.shell(command.replace("$W", "warpscope").replace("$K", "src/k.cu -I inc"));
        QVERIFY2(result.status == 2 && result.errors.contains("one of the files being read"),
                 qPrintable(result.errors));
        QCOMPARE(contents(), before);
    }

    void adviceChangesOnlyTheBytesOfItsEdit() {
        const Program program;
        const QByteArray before =
            "// \x93\xFA\x96\x7B\x8C\xEA\r\n__global__ void k(float* o) {\n"
            "    __shared__ float t[32][32]; // \x82\xA0\x82\xA2\r\n"
            "    t[threadIdx.x][0] = threadIdx.x;\r\n    __syncthreads();\n"
            "    o[threadIdx.x] = t[31 - threadIdx.x][0];\r\n}\r\n"
            "//@ buffer float o[32]\n//@ launch k<<<1, 32>>>(o)\n//@ compiler builtin\n";
        program.folder().write("k.cu", before.toStdString());
        const ProgramResult result =
            program.shell("ln k.cu twin.cu && warpscope advise k.cu -o k.cu");
        QVERIFY2(result.status == 0, qPrintable(result.errors));
        const QByteArray after =
            QByteArray::fromStdString(readFile(program.folder().path() / "twin.cu"));
        QVERIFY(after != before);
        QVERIFY(after.startsWith("// \x93\xFA\x96\x7B\x8C\xEA\r\n__global__ void k(float* o) {\n"));
        QVERIFY(after.contains("; // \x82\xA0\x82\xA2\r\n"));
        QVERIFY(after.endsWith(before.mid(before.indexOf("}\r\n"))));
    }

    void anExportReopensWithoutItsFiles_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("file");
        QTest::newRow("SVG") << "export"
                             << "k.svg";
        QTest::newRow("PNG") << "export"
                             << "k.png";
        QTest::newRow("a chart") << "sweep --over dlcm=ca,cg"
                                 << "k.svg";
    }

    void anExportReopensWithoutItsFiles() {
        QFETCH(QString, command);
        QFETCH(QString, file);
        const Program program;
        writeProject(program);
        const ProgramResult result =
            program.shell(QString("warpscope %1 src/k.cu -I inc --arch gpus/mine.json -o %2 && "
                                  "rm -r src inc gpus && warpscope export %2 -o again.svg && "
                                  "warpscope run again.svg --json")
                              .arg(command, file));
        QVERIFY2(result.status == 0, qPrintable(result.errors));
        QCOMPARE(result.counter("global.store.sectors"), 2);
        QCOMPARE(result.json()["settings"]["gpu"], "Mine");
    }

    void aKernelListTravelsWithItsTraces() {
        const Program program;
        const ProgramResult direct = program.shell("warpscope run samples/traces/transpose --json");
        const ProgramResult reopened =
            program.shell("warpscope export samples/traces/transpose -o t.svg && rm -r samples && "
                          "warpscope run t.svg --json");
        QVERIFY2(reopened.status == 0, qPrintable(reopened.errors));
        QCOMPARE(reopened.json()["counters"], direct.json()["counters"]);
    }

    void whatIsTooLargeIsNamedAndNeverGuessed() {
        const Program program;
        writeProject(program);
        program.folder().write("src/at.csv", "0\n2" + std::string(5 << 20, ' '));
        const ProgramResult exported = program.shell("warpscope export src/k.cu -I inc -o k.svg");
        QVERIFY2(exported.errors.contains("only beside 'at.csv'") &&
                     exported.errors.contains("4 MB"),
                 qPrintable(exported.errors));
        QVERIFY(program.shell("warpscope run k.svg").errors.contains("too large to travel"));
        QCOMPARE(program.shell("warpscope run k.svg -I src --json").counter("global.store.sectors"),
                 2);
    }

    void anExportOfTheFirstReleaseStillOpens() {
        const auto base64 = [](const QByteArray& bytes) { return QString(bytes.toBase64()); };
        const QJsonObject payload{
            {"format", 1},
            {"text", "#include \"lib/a.h\"\na[STEP * i]\n//@ block 32\n//@ grid 1"},
            {"files", QJsonObject{{"lib/a.h", base64("#include \"b.h\"")},
                                  {"lib/b.h", base64("#define STEP 4")}}}};
        const Program program;
        program.folder().write("old.svg",
                               "<svg><metadata id='warpscope-scenario'>" +
                                   base64(QJsonDocument(payload).toJson()).toStdString() +
                                   "</metadata></svg>");
        QCOMPARE(program.run({"run", "old.svg", "--json"}).counter("global.load.sectors"), 16);
    }
};

WARPSCOPE_TEST(UsersFilesTest)
#include "users_files_test.moc"
