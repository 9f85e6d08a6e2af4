#include "model/measure/measure_program.h"

#include "model/base/ascii.h"
#include "model/base/wording.h"
#include "model/ir/passes/specialise.h"
#include "model/launch/device_text.h"
#include "model/measure/buffer_code.h"
#include "model/measure/host_helpers.h"
#include "model/ptx/compiled_front_end.h"
#include "model/ptx/signatures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warpscope {
namespace {

std::string includeLines(const source::SourceUnit& unit, std::string_view code) {
    std::set<std::string> wanted(unit.skippedIncludes.begin(), unit.skippedIncludes.end());
    // A framework's header, which is not at hand, may have brought it in.
    if (code.find("nv_bfloat16") != std::string_view::npos)
        wanted.insert("cuda_bf16.h");
    std::string lines;
    for (const char* header : {"cassert", "cfloat", "climits", "cmath", "cstdint", "cstdio",
                               "cstdlib", "cstring", "vector", "cuda_fp16.h", "cuda_runtime.h"}) {
        lines += fmt::format("#include <{}>\n", header);
        wanted.erase(header);
    }
    for (const std::string& header : wanted) {
        const auto plain = [](unsigned char c) { return isNameByte(c) || c == '.' || c == '/'; };
        if (!header.empty() && std::ranges::all_of(header, plain) && header.front() != '/' &&
            header.find("..") == std::string::npos)
            lines += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
    }
    return lines;
}

std::string argumentBits(const ir::Operand& argument) {
    if (argument.kind != ir::Operand::Kind::Pointer)
        return fmt::format("{}ull", argument.bits);
    const auto array = static_cast<ir::ArrayId>(ir::arrayOf(argument.bits));
    const auto offset = static_cast<std::int64_t>(argument.bits - ir::pointerTo(array));
    return fmt::format("(unsigned long long)(warpscope_buffer{} + {})", array, offset);
}

/// The driver rounds up to a size on offer, so ask for just over the next smaller one.
int carveOutPercent(const Machine& machine) {
    const Gpu& gpu = *machine.gpu;
    if (!machine.l1Kb || gpu.unifiedKb == 0)
        return -1;
    const auto chosen = std::ranges::find(gpu.sharedKbChoices, gpu.unifiedKb - *machine.l1Kb);
    return chosen == gpu.sharedKbChoices.begin()
               ? 0
               : *std::prev(chosen) * 100 / gpu.sharedKbChoices.back() + 1;
}

/// Where nobody gave the size, as much as the kernel reached in the simulation.
std::uint64_t dynamicSharedBytesOf(const source::PlannedLaunch& planned, const Report& report) {
    if (planned.sharedBytesKnown)
        return planned.launch.dynamicSharedBytes;
    const std::uint64_t start = report.launches.at(0).shape.staticSharedBytes;
    std::uint64_t end = start;
    for (const ArrayInfo& array : report.arrays) {
        if (array.space == Space::Shared)
            end = std::max(end, array.base + array.bytes);
    }
    return end - start;
}

std::string launchLines(const source::PlannedLaunch& planned, const std::string& kernel,
                        const Run& run) {
    const ir::Launch& launch = planned.launch;
    std::string text = fmt::format(
        "    warpscope_host::launch({}, dim3({}, {}, {}), dim3({}, {}, {}), {}, {}, {{\n", kernel,
        launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x, launch.block.y, launch.block.z,
        dynamicSharedBytesOf(planned, run.report), carveOutPercent(run.machine));
    for (std::size_t index = 0; index < planned.kernel.scalars.size(); ++index) {
        const source::ParameterSlot& slot = planned.kernel.scalars[index];
        text += fmt::format("        {{{}, {}, {}, {}}}, // {}\n", slot.parameter, slot.offsetBytes,
                            ir::bytesOf(slot.type), argumentBits(launch.arguments[index]),
                            commentText(slot.name));
    }
    return text + "    });\n";
}

/// A snippet keeps its loads and arrays alive with assembly that does nothing. That holds them in
/// the PTX, but the assembler sees through it, so here it gets something to do.
std::string keptThroughTheAssembler(std::string text) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kStronger{{
        {R"("" :: "r" ( words)",
         R"("{ .reg .pred p; setp.eq.u32 p, %0, 0x9E3779B9; @p trap; }" :: "r" ( words)"},
        {R"("mov.u32 %0, 0;")", R"("mov.u32 %0, %%nsmid; shr.u32 %0, %0, 16;")"},
    }};
    for (const auto& [weak, strong] : kStronger) {
        if (const std::size_t at = text.find(weak); at != std::string::npos)
            text.replace(at, weak.size(), strong);
    }
    return text;
}

/// What the program runs.
struct DeviceCode {
    source::LaunchPlan plan;
    std::string text;
    std::vector<std::string> kernels; ///< For each launch, how the host code names its kernel.
};

DeviceCode deviceCodeOfCuda(source::SourceUnit& unit, const Gpu& gpu) {
    unit.gpu = &gpu;
    unit.readCode(gpu.computeCapability);
    DeviceCode code{source::planLaunches(unit)};
    code.text = source::deviceText(unit, code.plan);
    if (unit.snippet)
        code.text = keptThroughTheAssembler(code.text);
    for (const source::PlannedLaunch& launch : code.plan.launches)
        code.kernels.push_back(launch.kernel.name);
    return code;
}

/// A line of the program for each line of the text, none of which can end the literal.
std::string stringLiteralOf(std::string_view text) {
    std::string literal = "\"";
    for (const unsigned char c : text) {
        if (c == '\n')
            literal += "\\n\"\n\"";
        else if (c == '"' || c == '\\' || c == '?' || c > '~' || (c < ' ' && c != '\t'))
            literal += fmt::format("\\{:03o}", c);
        else
            literal += static_cast<char>(c);
    }
    return literal + "\"";
}

DeviceCode deviceCodeOfPtx(source::SourceUnit& unit) {
    const ptx::Module module = ptx::readModule(unit.scenario.text, unit.control);
    if (module.addressBits != 64)
        throw InputError("this PTX has 32-bit addresses, which no current driver loads");
    const ptx::Signatures signatures = ptx::signaturesOf(module, unit);
    DeviceCode code{source::planLaunches(unit, signatures.kernels),
                    fmt::format("{}\nconst char warpscope_ptx[] =\n{};\n", kPtxLoader,
                                stringLiteralOf(unit.scenario.text))};
    for (const source::PlannedLaunch& launch : code.plan.launches) {
        const ptx::Function& kernel = *signatures.functions.at(launch.kernel.name);
        std::vector<std::uint64_t> bytes;
        bytes.reserve(kernel.parameters.size());
        for (const ptx::Value& parameter : kernel.parameters)
            bytes.push_back(parameter.kind == ptx::Value::Kind::Variable
                                ? module.variables[parameter.number].bytes
                                : sizeof(std::uint64_t));
        code.kernels.push_back(fmt::format("warpscope_host::kernelIn(warpscope_ptx, {}), {{{}}}",
                                           stringLiteralOf(kernel.name), fmt::join(bytes, ", ")));
    }
    return code;
}

std::string headingOf(const Run& run, const MeasureProgram& program) {
    return fmt::format("// Written by warpscope from {}. To build and profile it:\n"
                       "//   nvcc -arch=native {} PROGRAM.cu -o program\n"
                       "//   ncu {} --log-file profile.csv ./program\n"
                       "// Then give profile.csv to `warpscope run --measured`.\n\n",
                       commentText(run.scenario.name), fmt::join(program.compilerFlags, " "),
                       fmt::join(profilerArguments(), " "));
}

void warnOfDifferences(const Run& run, Diagnostics& diagnostics) {
    for (const ArrayInfo& array : run.report.arrays) {
        if (array.cacheOp != CacheOp::Default)
            diagnostics.push_back(
                {Severity::Warning, array.declaration,
                 fmt::format("the GPU will not see '//@ cache {} {}'; to measure it, write the "
                             "accesses with intrinsics such as __ldcg",
                             array.name, nameOf(array.cacheOp))});
    }
    if (run.preamble.settings.dlcm && looksLikePtx(run.scenario.text))
        diagnostics.push_back({Severity::Warning,
                               {},
                               "the driver assembles PTX with its own -dlcm; to measure another, "
                               "write ld.global.ca or ld.global.cg"});
    if (run.report.launches.size() > 1)
        diagnostics.push_back({Severity::Note,
                               {},
                               "the profiler empties L2 before each launch and the prediction does "
                               "not, so later launches may measure more DRAM reads"});
}

} // namespace

std::vector<std::string> profilerArguments() {
    std::vector<std::string> metrics;
    for (const char* kind : {"global_op_ld", "global_op_st", "global_op_atom", "global_op_red",
                             "local_op_ld", "local_op_st"}) {
        metrics.push_back(fmt::format("l1tex__t_requests_pipe_lsu_mem_{}.sum", kind));
        metrics.push_back(fmt::format("l1tex__t_sectors_pipe_lsu_mem_{}.sum", kind));
    }
    metrics.insert(metrics.end(),
                   {"smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
                    "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
                    "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ldsm.sum",
                    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum",
                    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum",
                    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_hit.sum",
                    "l1tex__m_xbar2l1tex_read_sectors.sum",
                    "lts__t_sectors_srcunit_tex_op_write.sum", "dram__sectors_read.sum",
                    "gpu__time_duration.sum"});
    return {"--csv",  "--print-units", "base",
            "--page", "raw",           "--clock-control",
            "none",   "--metrics",     fmt::format("{}", fmt::join(metrics, ","))};
}

MeasureProgram writeMeasureProgram(const Run& run, const Control& control) {
    if (run.fromTrace)
        throw InputError("measure needs CUDA source or PTX, and this is a trace");
    Diagnostics alreadyReported;
    source::SourceUnit unit(run.scenario, alreadyReported, control);
    const DeviceCode code = looksLikePtx(run.scenario.text)
                                ? deviceCodeOfPtx(unit)
                                : deviceCodeOfCuda(unit, *run.machine.gpu);
    const source::LaunchPlan& plan = code.plan;

    MeasureProgram program;
    // PyTorch builds with relaxed constexpr, and kernels written for it rely on that.
    program.compilerFlags = {"-std=c++17", "-w", "--expt-relaxed-constexpr"};
    if (run.preamble.settings.dlcm)
        program.compilerFlags.push_back(fmt::format("-Xptxas=-dlcm={}", nameOf(run.machine.dlcm)));
    warnOfDifferences(run, program.diagnostics);

    std::string& text = program.text;
    text = headingOf(run, program) + includeLines(unit, code.text);
    text += fmt::format("{}\n{}\n", kHostHelpers, code.text);
    text += "#line 1 \"launches\"\nint main() {\n";
    for (std::size_t number = 0; number < plan.arrays.size(); ++number)
        text += bufferLines(unit, plan.arrays[number], number, run, program.diagnostics);
    for (std::size_t number = 0; number < plan.launches.size(); ++number)
        text += launchLines(plan.launches[number], code.kernels[number], run);
    text += "}\n";
    return program;
}

} // namespace warpscope
