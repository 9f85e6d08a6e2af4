// Nsight Compute's own counts on an H200, for the sectors that the SMs sent to L2.

#include "model/simulation/counts/counter_names.h"
#include "model/simulation/simulate.h"
#include "tests/support/test.h"

using namespace warpscope;

class ProfilerMetricsTest : public QObject {
    Q_OBJECT

    static std::map<std::string, double> metricsOf(const std::string& body, int blocks) {
        Scenario scenario{"__global__ void k(float* y, const float* x) { int g = blockIdx.x * 32 + "
                          "threadIdx.x; " +
                          body + " }\n//@ block 32\n//@ grid " + std::to_string(blocks)};
        scenario.overrides.settings.compiler = Compiler::Builtin;
        const Run run = simulate(scenario, {.exact = true});
        return profilerMetrics(run.machine, run.report);
    }

private slots:
    void theL2HitRateCountsEveryStoreAsAHit() {
        for (const auto& [body, percent] : {std::pair{"y[g] = -x[g];", 50},
                                            {"y[g] = 1;", 100},
                                            {"x[g];", 0},
                                            {"atomicAdd(y + g, 1.f);", 50},
                                            {"atomicAdd(y + g % 32, 1.f);", 100}})
            QCOMPARE(std::lround(metricsOf(body, 512).at("lts__t_sector_hit_rate.pct")), percent);
    }

    void bankConflictsAreAlsoSummed() {
        const auto metrics = metricsOf("__shared__ int s[1024]; s[g * 4] = 1; __syncthreads(); "
                                       "y[g] = s[g * 8]; atomicAdd(s + g * 2, 3);",
                                       1);
        const std::string name = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared";
        QCOMPARE(metrics.at(name + "_op_st.sum"), 3);
        QCOMPARE(metrics.at(name + "_op_ld.sum"), 7);
        QCOMPARE(metrics.at(name + "_op_atom.sum"), 1);
        QCOMPARE(metrics.at(name + ".sum"), 11);
    }
};

WARPSCOPE_TEST(ProfilerMetricsTest)
#include "profiler_metrics_test.moc"
