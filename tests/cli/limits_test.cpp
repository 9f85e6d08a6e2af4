// Each limit of docs/limits.md, met by the real program under a 2 GB cap on its address space.

#include "tests/cli/program.h"

using namespace warpscope;
using namespace warpscope::test;

class LimitsTest : public QObject {
    Q_OBJECT

    static void addColumns() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("place");
        QTest::addColumn<QString>("cause");
    }

    static void source(const char* name, const QString& text, const char* place,
                       const char* cause) {
        QTest::newRow(name) << text << "warpscope run t.cu --compiler builtin" << place << cause;
    }

    static void command(const char* name, const char* line, const char* place, const char* cause) {
        QTest::newRow(name) << "" << line << place << cause;
    }

    static QString nested(const QString& open, const QString& inner, const QString& close,
                          int depth) {
        return open.repeated(depth) + inner + close.repeated(depth);
    }

    static QString templateChain(int depth) {
        return QString("template <int N> __device__ int f(int x) {\n"
                       "if constexpr (N == 0) return x; else return f<N - 1>(x); }\n"
                       "a[f<%1>(tid)]")
            .arg(depth);
    }

    ProgramResult capped(const QString& text, const QString& line) const {
        program_.folder().write("t.cu", text.toStdString());
#ifdef WARPSCOPE_SANITIZED
        return program_.shell(line); // A sanitizer's shadow memory would not fit.
#else
        return program_.shell("ulimit -v 2000000; " + line);
#endif
    }

private slots:
    void pastALimitThePlaceAndCauseAreNamed_data() {
        addColumns();
        source("source size", "a[i]" + QString((4 << 20) - 3, ' '), "t.cu:", "limit of 4 MB");
        source("nesting", "a[" + nested("(", "i", ")", 257) + "]", "t.cu:1:", "limit of 256");
        source("nesting in #if", "#if " + nested("(", "1", ")", 257) + "\na[i]\n#endif",
               "t.cu:1:5:", "limit of 256");
        source("macro depth", "#define F(x) x\na[" + nested("F(", "i", ")", 201) + "]",
               "t.cu:2:", "limit of 200");
        source("macro expansion", "#define D(x) x x\n" + nested("D(", "1", ")", 21),
               "t.cu:2:", "limit of 2,000,000 tokens");
        source("include depth", "#include \"t.cu\"\na[i]", "t.cu:1:10:", "limit of 64 deep");
        source("template depth",
               "template <int N> __device__ int f() { return f<N + 1>(); }\nf<0>()",
               "t.cu:1:46:", "limit of 100");
        source("a constant's memory",
               "constexpr int f() {" +
                   QString("{ int v[16000000]; v[15999999] = 1; }").repeated(60) +
                   "return 1; }\nfloat w[f()];",
               "t.cu:2:", "limit of 2,000,000 steps");
        source("block size", "//@ grid 2\n//@ block 1025\na[i]", "t.cu:2:11:", "allows 1,024");
        source("grid size", "//@ grid 1, 65536\n//@ block 64\na[i]", "t.cu:1:10:", "allows 65,535");
        source("a launch that cannot be sampled",
               "//@ grid (1 << 27) + 1\n//@ block 1024\nint* n; n[lane] = 1; a[n[lane]]",
               "t.cu:1:10:", "limit of 4,294,967,296 warps");
        command("an exact launch", "warpscope run -e 'a[i]' --grid 134217729 --block 1024 --exact",
                "snippet:", "limit of 4,294,967,296 warps");
        source("executed steps", "\nfor (long long j = 0; j < 1LL << 40; ++j) a[j % 32];",
               "t.cu:2:1:", "limit of 10,000,000,000 instructions");
        source(
            "a formula's steps",
            QString::fromStdString(readFile(projectPath("tests/fuzz/findings/source-slow-fill"))),
            "t.cu:2:", "'at' take more than the limit of 200,000,000 steps");
        source("global memory",
               "//@ grid 65\n//@ block 1024\nint* at; at[tid * 4096] = 1; a[at[0]]",
               "t.cu:3:6:", "limit of 1 GB, with those of 'at'");
        QTest::newRow("data files")
            << "//@ buffer int a[] = file(\"d\")\n//@ buffer int b[] = file(\"d\")\na[i]"
            << "{ echo 1; head -c 33M /dev/zero | tr '\\0' ' '; } >d; warpscope run t.cu"
            << "t.cu:2:"
            << "limit of 64 MB";
        QTest::newRow("a trace's line") << "lane0\n0\n" + QString((4 << 20) + 1, '1') + "\n"
                                        << "warpscope run t.cu"
                                        << "t.cu:3:1:"
                                        << "limit of 4 MB";
        QTest::newRow("decompressed size")
            << "0,4," + QString(1 << 20, 'x') + "\n"
            << "zstd -qfk t.cu && { echo lane0,lane1,x | zstd; cat $(yes t.cu.zst | head -1100); } "
               ">t.zst; warpscope run t.zst"
            << "t.zst:"
            << "more than 5,000 times";
        // Parsed to the limit, these 500 million lines would take minutes.
        command("decompressed size, of short lines",
                "yes 0 | head -c 10000000 | zstd >t.cu.zst; cat $(yes t.cu.zst | head -120) "
                ">t.zst; warpscope run t.zst",
                "t.zst:", "more than 5,000 times");
        command("sweep points", "warpscope sweep -e 'a[s * i + t]' --over s=1..101 --over t=1..100",
                "snippet:", "10,000 points");
        command("an export's pixels", "warpscope export -e 'a[i]' -o a.png --size 10000x10001",
                "snippet:", "100 megapixels");
        command("an export's steps",
                "warpscope export -e 'a[i]' --grid 2000 -o a.gif --steps 1..1001",
                "snippet:", "limit of 1,000");
        command("an exported trace",
                "warpscope export -e 'a[i]' --grid 4000000 --block 1024 -o a.csv",
                "snippet:", "limit of 16 GB");
    }

    void pastALimitThePlaceAndCauseAreNamed() {
        QFETCH(QString, text);
        QFETCH(QString, command);
        QFETCH(QString, place);
        QFETCH(QString, cause);
        const ProgramResult result = capped(text, command);
        const QString error = result.errors.split('\n').filter(" error: ").value(0);
        QVERIFY2(result.status == 1 && error.startsWith(place) && error.contains(cause),
                 qPrintable(QString::number(result.status) + ": " + result.errors.left(1000)));
    }

    void justBelowALimitItRunsOnEveryThread_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("source size") << "a[i]" + QString((4 << 20) - 100, ' ');
        QTest::newRow("calls") << "a[" + nested("min(1, ", "i", ")", 250) + "]";
        QTest::newRow("conditions") << "a[" + nested("i ? 1 : ", "i", "", 250) + "]";
        QTest::newRow("#if") << "#if " + nested("(", "1", ")", 250) + "\na[i]\n#endif";
        QTest::newRow("macros") << "#define F(x) x\na[" + nested("F(", "i", ")", 199) + "]";
        QTest::newRow("templates") << templateChain(98);
    }

    void justBelowALimitItRunsOnEveryThread() {
        QFETCH(QString, text);
        const ProgramResult result =
            capped("//@ param N = 1 in 1..4\n" + text,
                   "warpscope sweep t.cu --compiler builtin --over N=1..4 --threads 4 --json");
        QVERIFY2(result.status == 0, qPrintable(result.errors.left(1000)));
        QCOMPARE(result.json()["points"][3]["counters"]["global.load.requests"], 1);
    }

#ifndef WARPSCOPE_SANITIZED
    /// glibc gives a heap to eight threads a core, so this is a machine of 64 cores.
    void manyThreadsLeaveRoomForTheJob() {
        const ProgramResult result =
            capped("", "MALLOC_ARENA_MAX=512 warpscope sweep -e 'a[s * i]' --over s=1..300 "
                       "--threads 1024 --json");
        QVERIFY2(result.status == 0, qPrintable(result.errors));
        QCOMPARE(result.json()["points"].toArray().size(), 300);
    }
#endif

    void neitherFrontEndReadsOutsideItsFolders_data() {
        QTest::addColumn<QString>("compiler");
        QTest::newRow("as written") << "builtin";
        QTest::newRow("as compiled") << "nvrtc";
    }

    void neitherFrontEndReadsOutsideItsFolders() {
        QFETCH(QString, compiler);
        const Program program;
        QCOMPARE(program
                     .shell("mkdir -p in/sub out && echo '#error read' >out/s && cd in && "
                            "ln -s ../out/s link && ln -s ../out folder && mkfifo fifo")
                     .status,
                 0);
        const auto run = [&](const QString& line, const QStringList& flags = {}) {
            program.folder().write("in/t.cu", line.toStdString() +
                                                  "\n__global__ void k(int* a) { a[a[0]] = 1; }");
            return program.run(QStringList{"run", "in/t.cu", "--compiler", compiler} + flags)
                .errors;
        };
        if (run("").contains("error"))
            QSKIP("NVRTC is not installed");
        const QString absolute =
            QString::fromStdString((program.folder().path() / "out/s").string());
        for (const QString& name : QStringList{"../out/s", absolute, "link", "folder/s",
                                               "sub/../../out/s", "fifo", "sub"}) {
            const QString included = run("#include \"" + name + "\"");
            const bool exists = name != "fifo" && name != "sub";
            QVERIFY2(included.contains(exists ? "Allow it with -I" : "is skipped") &&
                         included.contains("error:") == exists && !included.contains("#error"),
                     qPrintable(included));
            const QString data = run("//@ buffer int a[] = file(\"" + name + "\")");
            QVERIFY2(data.contains("is not read"), qPrintable(data));
        }
        QVERIFY(run("#include \"s\"", {"-I", "out"}).contains("#error read"));
    }

    void aGpuFileIsFoundBesideItsScenario() {
        QCOMPARE(program_.shell("mkdir lab").status, 0);
        program_.folder().write("lab/mine.json",
                                "\xEF\xBB\xBF"
                                R"({"format": 1, "base": "sm_35", "name": "Mine"})");
        program_.folder().write("lab/t.cu", "//@ arch mine.json\na[i]");
        QCOMPARE(program_.run({"run", "lab/t.cu", "--json"}).json()["settings"]["gpu"], "Mine");
        QVERIFY(capped("\n//@ arch absent.json\na[i]", "warpscope run t.cu")
                    .errors.startsWith("t.cu:2:10: error: cannot read the GPU file"));
    }

private:
    Program program_;
};

WARPSCOPE_TEST(LimitsTest)
#include "limits_test.moc"
