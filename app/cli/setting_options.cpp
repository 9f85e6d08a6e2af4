#include "app/cli/setting_options.h"

#include "app/cli/argument_parser.h"
#include "app/platform/decoding.h"
#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/paths.h"
#include "model/base/wording.h"
#include "model/scenario/nvcc_flags.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpscope {
namespace {

constexpr std::size_t kQuotedOptionBytes = 60;

Dim3 parseShapeOption(const std::string& option, const std::string& text) {
    std::array<std::uint32_t, 3> extents{1, 1, 1};
    const char* at = text.data();
    const char* end = at + text.size();
    for (std::uint32_t& extent : extents) {
        at = std::find_if(at, end, [](char each) { return each != ' '; });
        const auto parsed = std::from_chars(at, end, extent);
        if (parsed.ec != std::errc() || extent == 0)
            break;
        if (parsed.ptr == end)
            return {extents[0], extents[1], extents[2]};
        if (*parsed.ptr != ',' && *parsed.ptr != 'x')
            break;
        at = parsed.ptr + 1;
    }
    throw UsageError(fmt::format("{} takes one to three positive 32-bit numbers, as in 32,8, "
                                 "not '{}'",
                                 option, clipped(text, kQuotedOptionBytes)));
}

std::uint64_t parseBytesOption(const std::string& option, const std::string& text) {
    std::uint32_t number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    const std::string unit = lowercased(source::trimmed(parsed.ptr));
    if (parsed.ec != std::errc() || !source::isOneOf(unit, {"", "b", "k", "kb", "kib"}))
        throw UsageError(fmt::format("{} takes a number of bytes, as in 4096 or 48K, not '{}'",
                                     option, clipped(text, kQuotedOptionBytes)));
    return std::uint64_t{number} * (unit.starts_with('k') ? 1024 : 1);
}

/// As with nvcc, a header in the working folder comes before one in the include folders.
void addForcedInclude(Overrides& overrides, const std::string& text) {
    if (source::containsAnyOf(text, {"\"", "\n"}))
        throw UsageError("-include takes the name of a header, without quotes in it");
    std::error_code error;
    const std::filesystem::path header = std::filesystem::canonical(pathFromUtf8(text), error);
    if (!error)
        overrides.includeFolders.push_back(header.parent_path());
    overrides.forcedIncludes.push_back(error ? text : utf8Of(header.filename()));
}

void addDefineOption(Overrides& overrides, const std::string& text) {
    const std::size_t equals = text.find('=');
    std::string name = text.substr(0, equals);
    if (!name.ends_with(')'))
        std::ranges::replace(name, '.', '_'); // As a member is named: -D size.x=32.
    const std::string_view bareName =
        std::string_view(name).substr(0, name.ends_with(')') ? name.find('(') : name.size());
    if (!isPlainName(bareName) || text.find('\n') != std::string::npos)
        throw UsageError(fmt::format("-D takes NAME=VALUE, as in -D PAD=1, not '{}'",
                                     clipped(text, kQuotedOptionBytes)));
    overrides.defines[name] = equals == std::string::npos ? "1" : text.substr(equals + 1);
}

void applyMachineOption(Settings& settings, const std::string& name, const std::string& value) {
    try {
        setSetting(settings, name, value);
        // A fault in a GPU file is bad input, which the run reports. An unknown name is bad usage.
        std::error_code ignored;
        if (name == "arch" && !value.ends_with(".json") &&
            !std::filesystem::exists(pathFromUtf8(value), ignored))
            findGpu(value);
    } catch (const InputError& error) {
        throw UsageError(fmt::format("--{}: {}", name, error.what()));
    }
}

} // namespace

std::vector<CommandOption> settingOptions() {
    return {
        {"--arch", "GPU", "sm_90 (the default), hopper, h100 or FILE.json; see `warpscope gpus`"},
        {"--dlcm", "ca|cg", "Cache global loads in L1 and L2, or in L2 only"},
        {"--bank-mode", "4|8", "Bytes per shared-memory bank, on Kepler (also 32|64 bits)"},
        {"--l1", "KB", "L1's part of the split with shared memory"},
        {"--scheduler", "POLICY",
         "How warps take turns: clock (the default), round-robin, greedy or random"},
        {"--compiler", "NAME",
         "auto, builtin (not optimised), optimised, nvrtc (PTX) or sass (machine code)"},
        {"--registers", "N", "Registers for each thread, as with -maxrregcount"},
        {"--kernel", "NAME", "The kernel to run, of several"},
        {"--grid", "X[,Y[,Z]]", "Blocks in the grid"},
        {"--block", "X[,Y[,Z]]", "Threads in a block"},
        {"--cluster", "X[,Y[,Z]]", "Blocks in a cluster"},
        {"--shared", "BYTES", "Dynamic shared memory for each block, as in 4096 or 48K"},
        {"-D,--define", "NAME=VALUE", "Set a macro, a constant or a kernel's parameter"},
        {"-I,--include", "FOLDER", "Let #include, file(...) and traces come from here too"},
        {"-p,--build", "FOLDER", "Take include folders and macros from its compile_commands.json"},
        {"--pre-include", "HEADER", "Read this header first, as with nvcc's -include"},
        {"--std", "c++17|c++20",
         "The standard of C++. Other flags of nvcc's work as it spells them"},
    };
}

Overrides withSettings(Overrides overrides, const std::string& settings) {
    return withSettingOptions(std::move(overrides),
                              {.options = parseOptions(settingOptions(), settings)});
}

Overrides withSettingOptions(Overrides overrides, const Invocation& invocation) {
    for (const std::string name :
         {"arch", "dlcm", "bank-mode", "l1", "scheduler", "compiler", "registers"}) {
        for (const std::string& value : invocation.values("--" + name))
            applyMachineOption(overrides.settings, name, value);
    }
    if (invocation.has("--kernel"))
        overrides.kernel = invocation.value("--kernel");
    for (const std::string& text : invocation.values("--grid"))
        overrides.grid = parseShapeOption("--grid", text);
    for (const std::string& text : invocation.values("--block"))
        overrides.block = parseShapeOption("--block", text);
    for (const std::string& text : invocation.values("--cluster"))
        overrides.cluster = parseShapeOption("--cluster", text);
    for (const std::string& text : invocation.values("--define"))
        addDefineOption(overrides, withPlainPunctuation(decodeText(text)));
    for (const std::string& text : invocation.values("--include")) {
        std::error_code error;
        const std::filesystem::path folder = std::filesystem::canonical(pathFromUtf8(text), error);
        if (!std::filesystem::is_directory(folder, error))
            throw UsageError(fmt::format("-I takes a folder, and '{}' is none", text));
        overrides.includeFolders.push_back(folder);
    }
    for (const std::string& text : invocation.values("--pre-include"))
        addForcedInclude(overrides, text);
    for (const std::string& text : invocation.values("--shared"))
        overrides.sharedBytes = parseBytesOption("--shared", text);
    for (const std::string& text : invocation.values("--std")) {
        try {
            overrides.standard = standardNamed(text);
        } catch (const InputError& error) {
            throw UsageError(fmt::format("--{}", error.what()));
        }
    }
    return overrides;
}

} // namespace warpscope
