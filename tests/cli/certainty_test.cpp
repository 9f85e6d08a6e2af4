#include "tests/cli/program.h"

using namespace warpscope::test;

namespace {

constexpr const char* kRowPerThread =
    R"(__global__ void first(float* out, const float* x, int n, int gap) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r < n) out[r] = x[r * gap];
}
)";

/// One load that is counted, and an instruction that moves bytes and is not.
constexpr const char* kWithASurface = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 data, .param .u64 surface)
{
  .reg .b32 %r<4>;
  .reg .b64 %rd<5>;
  ld.param.u64 %rd1, [data];
  ld.param.u64 %rd4, [surface];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd2, %r1, 4;
  add.s64 %rd3, %rd1, %rd2;
  ld.global.b32 %r2, [%rd3];
  sured.b.add.1d.u32.trap [%rd4, {%r1}], %r2;
  ret;
}
//@ grid 1
//@ block 32
)";

QJsonValue assumptionNamed(const ProgramResult& result, const QString& name) {
    for (const auto& each : result.json()["assumptions"].toArray()) {
        if (each.toObject()["name"] == name)
            return each;
    }
    return {};
}

} // namespace

class CertaintyTest : public QObject {
    Q_OBJECT

private slots:
    void aKernelThatLacksTheCompilerSaysHowToGetIt() {
        const auto notes = [](const QString& arguments) {
            return Program().shell("WARPSCOPE_CUDA=none warpscope run " + arguments).errors;
        };
        const QString kernel = "-e '__global__ void k(float* a) { a[threadIdx.x] = 1; }'";
        QVERIFY(notes(kernel).contains("imitated. NVRTC, the CUDA Toolkit's compiler, was not"));
        QVERIFY(!notes(kernel + " --compiler optimised").contains("NVRTC"));
        QVERIFY(!notes("-e 'a[i]'").contains("NVRTC"));
    }

    // Lanes 2 floats apart take 8 sectors, and lanes 8 or more apart take 32.
    void aGuessThatDecidesACostIsNamedInItsRow() {
        const Program program;
        program.folder().write("rows.cu", kRowPerThread);
        const ProgramResult json = program.run({"run", "rows.cu", "--json"});
        QCOMPARE(json.status, 0);
        QCOMPARE(assumptionNamed(json, "gap")["decides"], QJsonValue(true));
        QCOMPARE(assumptionNamed(json, "n")["decides"], QJsonValue(false));
        for (const auto& site : json.json()["launches"][0]["sites"].toArray())
            QCOMPARE(site.toObject()["assumes"].toArray(),
                     site.toObject()["array"] == "x" ? QJsonArray{"gap"} : QJsonArray());
        const QString table = program.run({"run", "rows.cu"}).output;
        QVERIFY2(table.contains(QRegularExpression(R"(x\[r \* gap\].* gap = \d+\n)")),
                 qPrintable(table));
        QVERIFY(table.contains("These costs rest on gap = "));
    }

    void strictFailsOnlyWhileAGuessDecides() {
        const Program program;
        program.folder().write("rows.cu", kRowPerThread);
        for (const char* command : {"run", "advise"}) {
            QCOMPARE(program.run({command, "rows.cu", "--strict"}).status, 3);
            QCOMPARE(program.run({command, "rows.cu", "--strict", "-D", "gap=64"}).status, 0);
        }
    }

    void indicesThatNobodyGaveDecideTheirGather() {
        const ProgramResult result = Program().run({"run", "-e", "a[at[i]]", "--json"});
        QCOMPARE(assumptionNamed(result, "at")["decides"], QJsonValue(true));
    }

    void uncountedTrafficMakesEveryOutputIncomplete() {
        const Program program;
        program.folder().write("k.ptx", kWithASurface);
        const ProgramResult json = program.run({"run", "k.ptx", "--json"});
        QCOMPARE(json.status, 3);
        QCOMPARE(json.json()["complete"], QJsonValue(false));
        QVERIFY(json.json()["launches"][0]["estimated_seconds"].isNull());
        QCOMPARE(json.counter("global.load.sectors"), 4);

        const ProgramResult table = program.run({"run", "k.ptx"});
        QCOMPARE(table.status, 3);
        QVERIFY(table.output.contains("≥ 4") &&
                table.output.contains("Incomplete: traffic on line 14"));
        QVERIFY(!table.output.contains("estimated at"));
        for (const char* command :
             {"compare k.ptx --vs '--dlcm cg'", "sweep k.ptx --over dlcm=ca,cg", "advise k.ptx",
              "export k.ptx -o k.svg 2>/dev/null; s=$?; cat k.svg; exit $s"}) {
            const ProgramResult result = program.shell(QString("warpscope ") + command);
            QCOMPARE(result.status, 3);
            QVERIFY2(result.output.contains("incomplete", Qt::CaseInsensitive), command);
        }
    }

    void theAssumedLaunchIsListedHoweverManyNotesThereAre() {
        QString parameters;
        QString sum;
        for (int number = 0; number < 30; ++number) {
            parameters += QString(", int p%1").arg(number);
            sum += QString(" + p%1").arg(number);
        }
        const Program program;
        program.folder().write("many.cu",
                               QString("__global__ void k(float* a%1) { a[threadIdx.x%2] = 0; }")
                                   .arg(parameters, sum)
                                   .toStdString());
        QVERIFY(program.run({"run", "many.cu"}).errors.contains("Assumed --grid"));
    }
};

WARPSCOPE_TEST(CertaintyTest)
#include "certainty_test.moc"
