#include "model/analysis/measure_program.h"

#include "model/base/wording.h"
#include "model/ptx/compiled_front_end.h"
#include "model/source/device_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warpscope {
namespace {

constexpr std::string_view kHostHelpers = R"cuda(
namespace warpscope_host {

inline void check(cudaError_t error, const char* step) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "%s: %s\n", step, cudaGetErrorString(error));
    std::exit(1);
}

// Zeros, with a margin on each side so that a small overrun does not fault.
inline char* allocate(size_t bytes) {
    const size_t margin = 1 << 16;
    char* buffer = nullptr;
    check(cudaMalloc(&buffer, bytes + 2 * margin), "allocating a buffer");
    check(cudaMemset(buffer, 0, bytes + 2 * margin), "clearing a buffer");
    return buffer + margin;
}

inline void upload(char* buffer, const void* values, size_t bytes) {
    check(cudaMemcpy(buffer, values, bytes, cudaMemcpyHostToDevice), "filling a buffer");
}

template <typename Element, typename ValueAt>
void fill(char* buffer, size_t count, ValueAt valueAt) {
    std::vector<Element> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = (Element)valueAt((long long)i);
    upload(buffer, values.data(), count * sizeof(Element));
}

// The bits of one parameter, or of one member of a struct that is passed by value.
struct Argument {
    size_t parameter, offset, bytes;
    unsigned long long bits;
};

template <typename... Parameters>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t sharedBytes,
            int carveOutPercent, std::vector<Argument> arguments) {
    std::vector<std::vector<char>> values{std::vector<char>(sizeof(Parameters) + 8)...};
    for (const Argument& argument : arguments)
        std::memcpy(&values[argument.parameter][argument.offset], &argument.bits, argument.bytes);
    std::vector<void*> pointers;
    for (std::vector<char>& value : values) pointers.push_back(value.data());
    if (sharedBytes > 0)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   (int)sharedBytes), "asking for shared memory");
    if (carveOutPercent >= 0)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                   carveOutPercent), "choosing the carve-out");
    check(cudaLaunchKernel((const void*)kernel, grid, block, pointers.data(), sharedBytes, 0),
          "launching the kernel");
    check(cudaDeviceSynchronize(), "running the kernel");
}

} // namespace warpscope_host
)cuda";

/// Text for a comment: nothing in it may end the comment or join the next line to it.
std::string commentText(std::string_view text) {
    std::string kept = clipped(text, 80);
    std::ranges::replace_if(
        kept, [](unsigned char c) { return c < ' ' || c == '\\'; }, ' ');
    return kept;
}

std::string includeLines(const source::SourceUnit& unit) {
    std::set<std::string> wanted(unit.skippedIncludes.begin(), unit.skippedIncludes.end());
    std::string lines;
    for (const char* header : {"cassert", "cfloat", "climits", "cmath", "cstdint", "cstdio",
                               "cstdlib", "cstring", "vector", "cuda_fp16.h", "cuda_runtime.h"}) {
        lines += fmt::format("#include <{}>\n", header);
        wanted.erase(header);
    }
    for (const std::string& header : wanted) {
        const auto plain = [](unsigned char c) {
            return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/';
        };
        if (!header.empty() && std::ranges::all_of(header, plain) && header.front() != '/' &&
            header.find("..") == std::string::npos)
            lines += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
    }
    return lines;
}

/// The expression of the buffer's directive, if it means the same to any C++ compiler.
std::optional<std::string> plainInitialiser(const source::SourceUnit& unit,
                                            const ir::Array& array) {
    static const std::set<std::string, std::less<>> kKnownWords{
        "i", "char", "short", "int", "long", "signed", "unsigned", "float", "double"};
    for (const source::Directive& directive : unit.directives) {
        if (directive.name != "buffer")
            continue;
        const source::Tokens tokens = unit.expanded(directive);
        const auto bracket = std::ranges::find(tokens, "[", &source::Token::text);
        const auto equals = std::ranges::find(tokens, "=", &source::Token::text);
        if (bracket == tokens.begin() || equals == tokens.end() ||
            !std::prev(bracket)->is(array.info.name))
            continue;
        const std::span expression(equals + 1, tokens.end() - 1);
        if (std::ranges::all_of(expression, [](const source::Token& token) {
                return token.kind == source::TokenKind::Number ||
                       kKnownWords.contains(token.text) ||
                       (token.kind == source::TokenKind::Punctuator && !token.is("{"));
            }))
            return source::spell(expression);
    }
    return std::nullopt;
}

/// Null for an element that is not one plain number.
const char* hostTypeOf(const ir::Array& array) {
    constexpr std::array<const char*, 13> kNames{
        nullptr,   "int8_t",   "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t",
        "int64_t", "uint64_t", nullptr,   nullptr,   "float",    "double"};
    return ir::bytesOf(array.elementType) == array.info.elementBytes
               ? kNames[static_cast<int>(array.elementType)]
               : nullptr;
}

std::string embeddedValues(const ir::Array& array, const std::string& buffer,
                           const Control& control) {
    constexpr std::uint64_t kPageBytes = 4096;
    constexpr std::size_t kBytesPerLine = 32;
    if (array.info.bytes > kMaxEmbeddedBufferBytes)
        throw InputError(fmt::format("the values of '{}' take {}, and at most {} can be written "
                                     "into a program; fill it with an expression of i instead",
                                     array.info.name, formatBytes(array.info.bytes),
                                     formatBytes(kMaxEmbeddedBufferBytes)),
                         array.info.declaration, InputError::Kind::Limit);
    std::string text = fmt::format("    warpscope_host::upload({}, \"", buffer);
    std::vector<std::byte> page;
    for (std::uint64_t offset = 0; offset < array.info.bytes; offset += kPageBytes) {
        control.throwIfCancelled();
        page.assign(std::min(kPageBytes, array.info.bytes - offset), {});
        array.fill(offset, page);
        for (std::size_t at = 0; at < page.size(); ++at)
            fmt::format_to(std::back_inserter(text), "{}\\{:o}",
                           at % kBytesPerLine == 0 ? "\"\n        \"" : "",
                           static_cast<unsigned>(page[at]));
    }
    return text + fmt::format("\", {}ull);\n", array.info.bytes);
}

std::string bufferLines(const source::SourceUnit& unit, const ir::Array& array, std::size_t number,
                        const Run& run) {
    const std::string buffer = fmt::format("warpscope_buffer{}", number);
    const std::uint64_t bytes = array.size == ir::Array::Size::Fixed
                                    ? array.info.bytes
                                    : run.report.arrays.at(number).bytes;
    std::string allocation = fmt::format("    char* {} = warpscope_host::allocate({}ull); // {}\n",
                                         buffer, bytes, commentText(array.info.name));
    if (!array.fill)
        return allocation;
    const auto expression = plainInitialiser(unit, array);
    if (expression && hostTypeOf(array) != nullptr)
        return allocation +
               fmt::format(
                   "    warpscope_host::fill<{}>({}, {}ull, [](long long i) {{ return {}; }});\n",
                   hostTypeOf(array), buffer, bytes / array.info.elementBytes, *expression);
    return allocation + embeddedValues(array, buffer, unit.control);
}

std::string argumentBits(const ir::Operand& argument) {
    if (argument.kind != ir::Operand::Kind::Pointer)
        return fmt::format("{}ull", argument.bits);
    // Rounded, since a pointer may lie before its array.
    const auto array =
        static_cast<ir::ArrayId>(((argument.bits + ir::pointerTo(0) / 2) >> ir::kArrayShift) - 1);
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

std::string launchLines(const source::PlannedLaunch& planned, const Machine& machine) {
    const ir::Launch& launch = planned.launch;
    std::string text = fmt::format(
        "    warpscope_host::launch({}, dim3({}, {}, {}), dim3({}, {}, {}), {}, {}, {{\n",
        planned.kernel.name, launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x,
        launch.block.y, launch.block.z, launch.dynamicSharedBytes, carveOutPercent(machine));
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
    if (run.fromTrace || looksLikePtx(run.scenario.text))
        throw InputError(fmt::format("measure needs CUDA source, and this is {}",
                                     run.fromTrace ? "a trace" : "PTX"));
    Diagnostics alreadyReported;
    source::SourceUnit unit(run.scenario, alreadyReported, control);
    unit.gpu = run.machine.gpu.get();
    unit.readCode(run.machine.gpu->computeCapability);
    const source::LaunchPlan plan = source::planLaunches(unit);

    MeasureProgram program;
    program.compilerFlags = {"-std=c++17", "-w"};
    if (run.preamble.settings.dlcm)
        program.compilerFlags.push_back(fmt::format("-Xptxas=-dlcm={}", nameOf(run.machine.dlcm)));
    warnOfDifferences(run, program.diagnostics);

    std::string& text = program.text;
    text = headingOf(run, program) + includeLines(unit);
    const std::string kernels = source::deviceText(unit, plan);
    text += fmt::format("{}\n{}\n", kHostHelpers,
                        unit.snippet ? keptThroughTheAssembler(kernels) : kernels);
    text += "#line 1 \"launches\"\nint main() {\n";
    for (std::size_t number = 0; number < plan.arrays.size(); ++number)
        text += bufferLines(unit, plan.arrays[number], number, run);
    for (const source::PlannedLaunch& launch : plan.launches)
        text += launchLines(launch, run.machine);
    text += "}\n";
    return program;
}

} // namespace warpscope
