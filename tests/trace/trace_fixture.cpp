#include "tests/trace/trace_fixture.h"

#include "app/platform/open_input.h"
#include "model/simulation/counts/counter_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::test {

Run runFile(const std::filesystem::path& path, const std::string& directives,
            const RunOptions& options) {
    try {
        Scenario scenario = openInput(path).scenario;
        scenario.text += directives;
        return simulate(scenario, options);
    } catch (const InputError& error) {
        return {.diagnostics = {error.diagnostic}};
    }
}

Run runBytes(std::string_view bytes, const std::string& directives, const RunOptions& options) {
    return runFile(ScratchFolder().write("input", bytes), directives, options);
}

CounterMap countersOf(const Run& run) {
    return namedCounters(run.report.counters());
}

std::uint64_t requestsOf(const Run& run) {
    return run.report.counters().total().demand.requests;
}

QString messagesOf(const Run& run) {
    std::string text;
    for (const Diagnostic& each : run.diagnostics)
        text += fmt::format("{} {}: {} ×{}\n", nameOf(each.severity), each.range.line, each.message,
                            each.count);
    return QString::fromStdString(text);
}

QStringList requestsIn(std::string_view bytes) {
    QStringList requests;
    RunOptions options;
    options.onRequest = [&](const Request& request, const Issuer&, std::uint32_t, const Run&) {
        std::string text =
            fmt::format("{} {} {}", nameOf(request.space), nameOf(request.op), request.bytes);
        if (request.cacheOp != CacheOp::Default)
            text += fmt::format(" {}", nameOf(request.cacheOp));
        text += ":";
        forEachLane(request.mask, [&](int lane) {
            text += fmt::format(" {}={}", lane, request.addresses[lane]);
        });
        requests << QString::fromStdString(text);
    };
    const Run run = runBytes(bytes, {}, options);
    return run.failed() ? QStringList(messagesOf(run)) : requests;
}

std::string sampleTrace(const std::string& name) {
    return readFile(projectPath("samples/traces") / name);
}

std::string accelSimHeader(const std::string& grid) {
    return "-kernel name = _ZN4demo4copyEPf\n-grid dim = (" + grid +
           ")\n-block dim = (64,1,1)\n-shmem = 0\n-nregs = 8\n-binary version = 80\n"
           "-shmem base_addr = 0x00007f0002000000\n-local mem base_addr = 0x00007f0001000000\n";
}

std::string groupedBlock(const std::vector<std::string>& warps, int x) {
    std::string text = fmt::format("#BEGIN_TB\nthread block = {},0,0\n", x);
    for (std::size_t warp = 0; warp < warps.size(); ++warp)
        text += fmt::format("warp = {}\ninsts = {}\n{}", warp,
                            std::ranges::count(warps[warp], '\n'), warps[warp]);
    return text + "#END_TB\n";
}

std::string laneColumns() {
    std::string text = "lane0";
    for (int lane = 1; lane < kWarpLanes; ++lane)
        text += fmt::format(",lane{}", lane);
    return text;
}

std::string laneCells(std::uint64_t base, std::uint64_t stride, int active) {
    std::string text;
    for (int lane = 0; lane < kWarpLanes; ++lane)
        text += (lane > 0 ? "," : "") + (lane < active ? std::to_string(base + lane * stride) : "");
    return text;
}

} // namespace warpscope::test
