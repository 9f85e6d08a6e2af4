#include "app/platform/compile_commands.h"

#include "app/platform/disk_files.h"
#include "app/platform/stand_in_files.h"
#include "model/scenario/nvcc_flags.h"
#include "model/tokens/words.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace warpscope {
namespace {

constexpr std::uint64_t kMaxCompileCommandsBytes = 256 << 20;
constexpr std::uint64_t kMaxOptionsFileBytes = 4 << 20;
constexpr int kMostOptionsFiles = 16;
/// The macros reach the compiler as a header of this name, which an export carries like any other.
constexpr const char* kBuildMacrosHeader = "compile_commands.h";

/// As a POSIX shell splits a command, without expanding anything.
std::vector<std::string> wordsOfCommand(std::string_view command) {
    std::vector<std::string> words(1);
    char quote = 0;
    for (std::size_t at = 0; at < command.size(); ++at) {
        const char c = command[at];
        if (c == '\\' && quote != '\'' && at + 1 < command.size() &&
            std::string_view("\"'\\ $()<>").find(command[at + 1]) != std::string_view::npos)
            words.back() += command[++at];
        else if (quote == 0 ? c == '"' || c == '\'' : c == quote)
            quote = quote == 0 ? c : '\0';
        else if (quote != 0 || (c != ' ' && c != '\t' && c != '\n'))
            words.back() += c;
        else if (!words.back().empty())
            words.emplace_back();
    }
    std::erase(words, "");
    return words;
}

std::filesystem::path folderOfEntry(const nlohmann::json& entry,
                                    const std::filesystem::path& file) {
    return file.parent_path() / pathFromUtf8(entry.value("directory", ""));
}

const nlohmann::json& nearestEntry(const nlohmann::json& entries,
                                   const std::filesystem::path& source,
                                   const std::filesystem::path& file) {
    std::error_code ignored;
    const std::filesystem::path wanted = std::filesystem::weakly_canonical(source, ignored);
    const auto nearness = [&](const nlohmann::json& entry) {
        std::filesystem::path listed =
            folderOfEntry(entry, file) / pathFromUtf8(entry.at("file").get<std::string>());
        listed = listed.stem() == wanted.stem() ? std::filesystem::weakly_canonical(listed, ignored)
                                                : listed.lexically_normal();
        const auto alike = std::distance(
            wanted.begin(),
            std::mismatch(wanted.begin(), wanted.end(), listed.begin(), listed.end()).first);
        return std::tuple(listed == wanted, listed.extension() == ".cu", alike,
                          listed.stem() == wanted.stem());
    };
    const nlohmann::json* best = &entries.at(0);
    auto highest = nearness(*best);
    for (const nlohmann::json& entry : entries) {
        if (const auto own = nearness(entry); own > highest) {
            highest = own;
            best = &entry;
        }
    }
    return *best;
}

/// The compiler has the toolkit's and the system's headers already.
bool holdsProjectsHeaders(const std::filesystem::path& folder) {
    std::error_code ignored;
    return std::filesystem::is_directory(folder, ignored) && folder.has_relative_path() &&
           !std::filesystem::exists(folder / "cuda_runtime.h", ignored) &&
           !std::filesystem::exists(folder / "../cuda_runtime.h", ignored) &&
           !std::filesystem::exists(folder / "stdio.h", ignored) &&
           // Its headers take a minute to compile, and kernels need only what the stand-in has.
           !std::filesystem::exists(folder / "torch/extension.h", ignored) &&
           !std::filesystem::exists(folder / "torch/all.h", ignored);
}

void addBuildArguments(BuildFlags& flags, const std::vector<std::string>& arguments,
                       const std::filesystem::path& folder, int& optionsFiles) {
    for (const auto& [name, value] : readNvccFlags(arguments).options) {
        std::error_code ignored;
        const std::filesystem::path path =
            std::filesystem::weakly_canonical(folder / pathFromUtf8(value), ignored);
        const std::size_t equals = std::min(value.find('='), value.size());
        if (source::containsAnyOf(value, {"\n", "\r"}))
            continue;
        if (name == "include" && holdsProjectsHeaders(path)) {
            flags.includeFolders.push_back(path);
        } else if (name == "define") {
            flags.preamble += fmt::format("#define {} {}\n", value.substr(0, equals),
                                          equals < value.size() ? value.substr(equals + 1) : "1");
        } else if (name == "undefine") {
            flags.preamble += fmt::format("#undef {}\n", value);
        } else if (name == "pre-include") {
            const bool beside = std::filesystem::is_regular_file(path, ignored);
            if (beside)
                flags.includeFolders.push_back(path.parent_path());
            flags.preamble += fmt::format("#include \"{}\"\n", beside ? utf8Of(path) : value);
        } else if (name == "std") {
            flags.standard = standardNamed(value);
        } else if (name == "options-file" && ++optionsFiles <= kMostOptionsFiles) {
            if (!std::filesystem::is_regular_file(path, ignored))
                throw InputError(fmt::format("the options file '{}' was not found", utf8Of(path)));
            addBuildArguments(flags,
                              wordsOfCommand(readText(fileOnDisk(path), kMaxOptionsFileBytes)),
                              folder, optionsFiles);
        }
    }
}

} // namespace

BuildFlags buildFlagsFor(const std::filesystem::path& source, const std::filesystem::path& build) {
    std::error_code ignored;
    const std::filesystem::path file = std::filesystem::absolute(
        std::filesystem::is_directory(build, ignored) ? build / "compile_commands.json" : build,
        ignored);
    if (!std::filesystem::is_regular_file(file, ignored))
        throw InputError(fmt::format("there is no file {}. CMake writes it if it is run with "
                                     "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                                     utf8Of(file)));
    BuildFlags flags;
    try {
        const auto entries =
            nlohmann::json::parse(readText(fileOnDisk(file), kMaxCompileCommandsBytes));
        const nlohmann::json& entry =
            nearestEntry(entries, std::filesystem::absolute(source, ignored), file);
        int optionsFiles = 0;
        addBuildArguments(flags,
                          entry.contains("arguments")
                              ? entry["arguments"].get<std::vector<std::string>>()
                              : wordsOfCommand(entry.at("command").get<std::string>()),
                          folderOfEntry(entry, file), optionsFiles);
    } catch (const nlohmann::json::exception&) {
        throw InputError("this is not a list of commands that each have a \"file\", and a "
                         "\"command\" or \"arguments\"",
                         {}, InputError::Kind::Invalid, utf8Of(file));
    }
    return flags;
}

void applyBuildFlags(BuildFlags flags, Scenario& scenario) {
    Overrides& overrides = scenario.overrides;
    overrides.includeFolders.insert(overrides.includeFolders.end(), flags.includeFolders.begin(),
                                    flags.includeFolders.end());
    if (!overrides.standard)
        overrides.standard = flags.standard;
    if (flags.preamble.empty())
        return;
    CarriedFiles macros;
    macros.contents[kBuildMacrosHeader] = std::move(flags.preamble);
    scenario.files = carriedFilesOver(scenario.files, std::move(macros), scenario.folder);
    overrides.forcedIncludes.insert(overrides.forcedIncludes.begin(), kBuildMacrosHeader);
}

} // namespace warpscope
