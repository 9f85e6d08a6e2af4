#include "model/measure/measure_program.h"

#include "model/base/ascii.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/ir/passes/specialise.h"
#include "model/launch/textures/stand_ins.h"
#include "model/measure/buffer_code.h"
#include "model/measure/device_code.h"
#include "model/measure/host_helpers.h"
#include "model/measure/texture_code.h"
#include "model/measure/variable_code.h"
#include "model/ptx/nvrtc/stand_ins.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warpscope {
namespace {

std::string includeLines(const source::SourceUnit& unit, std::string_view code) {
    std::set<std::string> wanted(unit.skippedIncludes.begin(), unit.skippedIncludes.end());
    // A framework's header, which is not at hand, may have brought these in.
    for (std::string& header : ptx::impliedHeaders(source::tokenize(code), unit))
        wanted.insert(std::move(header));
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

/// The driver rounds the percentage up to a size that the GPU offers. So this asks for just more
/// than the next smaller size.
int carveOutPercent(const Machine& machine) {
    const Gpu& gpu = *machine.gpu;
    if (!machine.l1Kb || gpu.unifiedKb == 0)
        return -1;
    const auto chosen = std::ranges::find(gpu.sharedKbChoices, gpu.unifiedKb - *machine.l1Kb);
    return chosen == gpu.sharedKbChoices.begin()
               ? 0
               : *std::prev(chosen) * 100 / gpu.sharedKbChoices.back() + 1;
}

/// Where nobody gave the size, it is what the kernel reached in the simulation.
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
                        const Run& run, const std::map<std::size_t, std::string>& handles) {
    const ir::Launch& launch = planned.launch;
    std::string text = fmt::format(
        "    warpscope_host::launch({}, dim3({}, {}, {}), dim3({}, {}, {}), {}, {}, {{\n", kernel,
        launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x, launch.block.y, launch.block.z,
        dynamicSharedBytesOf(planned, run.report), carveOutPercent(run.machine));
    for (std::size_t index = 0; index < planned.kernel.scalars.size(); ++index) {
        const source::ParameterSlot& slot = planned.kernel.scalars[index];
        text += fmt::format("        {{{}, {}, {}, {}}}, // {}\n", slot.parameter, slot.offsetBytes,
                            ir::bytesOf(slot.type),
                            handles.contains(index) ? handles.at(index)
                                                    : argumentBits(launch.arguments[index]),
                            commentText(slot.name));
    }
    return text + "    });\n";
}

std::string headingOf(const Run& run, const MeasureProgram& program) {
    const std::string target = program.targetSuffix.empty()
                                   ? "-arch=native"
                                   : targetFlag(program, run.machine.gpu->computeCapability);
    return fmt::format("// Written by warpscope from {}. To build and profile it:\n"
                       "//   nvcc {} {} PROGRAM.cu -o program\n"
                       "//   ncu {} --log-file profile.csv ./program{}\n"
                       "// Then give profile.csv to `warpscope run --measured`.\n\n",
                       commentText(run.scenario.name), target,
                       fmt::join(program.compilerFlags, " "),
                       fmt::join(profilerArguments(run.machine.gpu->computeCapability), " "),
                       program.storedBuffers.empty() ? "" : " PROGRAM.cu.data");
}

/// The front end turns to the "a" target by itself for code that needs it.
std::string targetSuffixFor(const Run& run) {
    const std::string specific = fmt::format(".target sm_{}a", run.machine.gpu->computeCapability);
    return run.outline.ptx.find(specific) != std::string::npos ? "a" : run.machine.targetSuffix;
}

} // namespace

std::vector<std::string> profilerArguments(int computeCapability) {
    // The chips of the GeForce RTX 50s have renamed it.
    const char* dramReads =
        computeCapability / 10 == 12 ? "dram__sectors_op_read.sum" : "dram__sectors_read.sum";
    std::vector<std::string> metrics;
    for (const AccessKind& kind : kAccessKinds) {
        if (kind.tagStageName == nullptr)
            continue;
        metrics.push_back(fmt::format("l1tex__t_requests_{}.sum", kind.tagStageName));
        metrics.push_back(fmt::format("l1tex__t_sectors_{}.sum", kind.tagStageName));
    }
    metrics.insert(metrics.end(),
                   {"smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
                    "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
                    "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ldsm.sum",
                    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum",
                    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum",
                    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_hit.sum",
                    "l1tex__m_xbar2l1tex_read_sectors.sum",
                    "lts__t_sectors_srcunit_tex_op_write.sum", dramReads,
                    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
                    "lts__t_sector_hit_rate.pct", "gpu__time_duration.sum"});
    return {"--csv",  "--print-units", "base",
            "--page", "raw",           "--clock-control",
            "none",   "--metrics",     fmt::format("{}", fmt::join(metrics, ","))};
}

std::string targetFlag(const MeasureProgram& program, int computeCapability) {
    // With a suffix, -arch would also build for the plain target, which lacks its instructions.
    return program.targetSuffix.empty() ? fmt::format("-arch=sm_{}", computeCapability)
                                        : fmt::format("-gencode=arch=compute_{0}{1},code=sm_{0}{1}",
                                                      computeCapability, program.targetSuffix);
}

MeasureProgram writeMeasureProgram(const Run& run, const Control& control,
                                   std::uint64_t mostEmbeddedBytes) {
    if (run.fromTrace)
        throw InputError("measure needs CUDA source or PTX, and this is a trace");
    Diagnostics alreadyReported;
    source::SourceUnit unit(run.scenario, alreadyReported, control);
    const DeviceCode code = deviceCodeOf(run, unit);
    const source::LaunchPlan& plan = code.plan;

    MeasureProgram program;
    // PyTorch builds with relaxed constexpr, and kernels written for it rely on that.
    program.compilerFlags = {unit.standard.value_or(17) >= 20 ? "-std=c++20" : "-std=c++17", "-w",
                             "--expt-relaxed-constexpr"};
    if (run.preamble.settings.dlcm)
        program.compilerFlags.push_back(fmt::format("-Xptxas=-dlcm={}", nameOf(run.machine.dlcm)));
    if (run.machine.registers)
        program.compilerFlags.push_back(fmt::format("-maxrregcount={}", *run.machine.registers));
    program.targetSuffix = targetSuffixFor(run);
    if (run.report.launches.size() > 1)
        program.diagnostics.push_back(
            noteOf(codes::kMeasuringDifference, {},
                   "the profiler empties L2 before each launch and the prediction does not, so "
                   "later launches may measure more DRAM reads"));

    std::string steps;
    for (std::size_t number = 0; number < plan.arrays.size(); ++number) {
        // Guessed values go on for as far as the kernel reaches.
        ir::Array array = plan.arrays[number];
        if (array.size != ir::Array::Size::Fixed && array.info.bytes == 0)
            array.info.bytes = run.report.arrays.at(number).bytes;
        steps += bufferLines(unit, array, number, run, mostEmbeddedBytes, program.storedBuffers);
    }
    std::size_t spare = plan.arrays.size();
    for (const auto& [symbol, array] : variablesToFill(run, unit, plan)) {
        steps += bufferLines(unit, array, spare, run, mostEmbeddedBytes, program.storedBuffers);
        steps += fmt::format("    warpscope_host::copyToVariable({}, warpscope_buffer{});\n",
                             symbol, spare++);
    }
    for (std::size_t number = 0; number < run.program->arrays.size(); ++number) {
        ir::Array array = run.program->arrays[number];
        if (array.textures.empty())
            continue;
        array.info.bytes = run.report.arrays.at(number).bytes;
        array.size = ir::Array::Size::Fixed;
        const bool hasBuffer = number < plan.arrays.size();
        if (!hasBuffer)
            steps += bufferLines(unit, array, spare, run, mostEmbeddedBytes, program.storedBuffers);
        steps += textureLines(array, hasBuffer ? number : spare++);
    }
    for (std::size_t number = 0; number < plan.launches.size(); ++number)
        steps += referenceLines(unit, plan.launches[number]) +
                 launchLines(plan.launches[number], code.kernels[number], run,
                             handleArguments(run.program->launches[number]));
    const std::string helpers =
        std::string(kHostHelpers) +
        (usesTextures(run) ? std::string(textureHelpers()) +
                                 source::textureStandIns(unit, source::ReferenceHandle::ItsValue)
                           : "");
    program.text = fmt::format(
        "{}{}{}\n{}\n#line 1 \"launches\"\nint main(int warpscope_count, char** warpscope_words) "
        "{{\n    warpscope_host::start(warpscope_count, warpscope_words);\n{}}}\n",
        headingOf(run, program), includeLines(unit, code.text), helpers, code.text, steps);
    return program;
}

void writeStoredBuffers(const MeasureProgram& program,
                        const std::function<void(std::string_view)>& write,
                        const Control& control) {
    for (const ir::Array& array : program.storedBuffers)
        forEachPageOf(array, control, write);
}

} // namespace warpscope
