// The opcodes are those of the machine code of CUDA 13.0.

#include "model/base/diagnostic_codes.h"
#include "model/simulation/counts/counter_names.h"
#include "tests/trace/trace_fixture.h"

using namespace warpscope;
using namespace warpscope::test;

class LeftOutTest : public QObject {
    Q_OBJECT

    static std::string traceOf(const std::string& opcode, const std::string& addresses) {
        return accelSimHeader() +
               groupedBlock({"0010 ffffffff 0 " + opcode + " 0 " + addresses + " \n"});
    }

    static QString gapsOf(const Run& run) {
        QStringList found;
        for (const Diagnostic& each : run.diagnostics) {
            if (each.severity == Severity::Error || codes::leavesTrafficUncounted(each.code))
                found << QString::fromStdString(std::string(each.code));
        }
        return found.join(' ');
    }

private slots:
    void aVectorAtomicIsAsWideAsAllItsElements() {
        for (const auto& [opcode, bytes] : {std::pair{"REDG.E.ADD.F32x4.FTZ.RN.STRONG.GPU", 16},
                                            {"REDG.E.ADD.F32x2.FTZ.RN.STRONG.GPU", 8},
                                            {"ATOMG.E.ADD.F16x8.RN.STRONG.GPU", 16},
                                            {"REDG.E.ADD.BF16x4.RN.STRONG.GPU", 8},
                                            {"REDG.E.ADD.BF16x2.RN.STRONG.GPU", 4},
                                            {"ATOMG.E.CAS.128.STRONG.GPU", 16},
                                            {"LDG.E.ENL2.256", 32}}) {
            const Run run = runBytes(traceOf(opcode, "4 1 0x10000 " + std::to_string(bytes)));
            QCOMPARE(run.report.launches.at(0).sites.at(0).site.bytes, bytes);
            QCOMPARE(run.report.counters().total().demand.sectors, std::uint64_t(bytes));
        }
    }

    void aMatrixStoreTakesEightRowsForEachMatrix() {
        const CounterMap counters = countersOf(runBytes(traceOf("STSM.16.M88.2", "4 1 0x0 16")));
        QCOMPARE(counters.at("shared.store.requested_bytes"), 2U * 8 * 16);
        QCOMPARE(counters.at("shared.store.wavefronts"), 2U);
    }

    void onlyWhatMovesDataLeavesTheReportIncomplete() {
        const std::string some = "4 1 0x10000 4";
        const std::string none = "0";
        for (const auto& [opcode, addresses, code] :
             {std::tuple{"TEX.SCR.LL", none, "uncounted-texture"},
              {"UTMALDG.2D", none, "uncounted-bulk-copy"},
              {"HGMMA.SP.64x128x32.F32", none, "uncounted-matrix-operands"},
              {"CCTL.E.PF2", none, "uncounted-prefetch"},
              {"CCTL.E.PF2", some, ""},
              {"INVENTED.E", some, "uncounted-instruction"},
              {"LDG.E", none, "uncounted-addresses"},
              {"LDG.E", "4 1 0x0 0", "uncounted-addresses"},
              {"LDS", "4 1 0x0 0", ""},
              {"CCTL.IVALL", some, ""},
              {"SYNCS.ARRIVE.TRANS64", some, ""},
              {"LDC", none, ""},
              {"INVENTED", none, ""}})
            QCOMPARE(gapsOf(runBytes(traceOf(opcode, addresses))), code);
    }

    void aListOfIndicesIsNoListOfAddresses() {
        const auto warnings = [](const char* list) {
            return std::ranges::count(runBytes(list).diagnostics, codes::kMisalignedAddress,
                                      &Diagnostic::code);
        };
        QCOMPARE(warnings("0\n1\n2\n3\n"), 1);
        QCOMPARE(warnings("0\n4\n8\n12\n"), 0);
    }

    void aTraceThatIsCutOffIsIncomplete() {
        const std::string whole = traceOf("LDG.E", "4 1 0x10000 4");
        QVERIFY(runBytes(whole).complete());
        for (const char* lost : {"#END_TB", "000 4 \n"})
            QCOMPARE(gapsOf(runBytes(whole.substr(0, whole.rfind(lost)))), "uncounted-tail");
    }
};

WARPSCOPE_TEST(LeftOutTest)
#include "left_out_test.moc"
