#include "model/ptx/nvrtc/toolkit.h"

#include "model/base/child_process.h"
#include "model/base/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace warpscope::ptx {
namespace {

using Path = std::filesystem::path;
using Paths = std::vector<Path>;

constexpr const char* kToolkitVariable = "WARPSCOPE_CUDA";

Path pathFromEnvironment(const char* variable, const char* below = "") {
    const std::string value = environmentVariable(variable);
    return value.empty() ? Path() : Path(value) / below;
}

/// By falling version, as far as names tell.
Paths entriesStartingWith(const Path& folder, std::string_view prefix) {
    Paths entries;
    std::error_code error;
    for (std::filesystem::directory_iterator each(folder, error), end; !error && each != end;
         each.increment(error)) {
        const std::string name = utf8Of(each->path().filename());
        if (name.starts_with(prefix) && name.find(".alt.") == std::string::npos)
            entries.push_back(each->path());
    }
    std::ranges::sort(entries, std::greater());
    return entries;
}

Paths toolkitRoots() {
    if (const std::string named = environmentVariable(kToolkitVariable); !named.empty())
        return named == "none" ? Paths() : Paths{named};
    Paths roots{pathFromEnvironment("CUDA_PATH"), pathFromEnvironment("CUDA_HOME"),
                pathFromEnvironment("CONDA_PREFIX"),
                pathFromEnvironment("CONDA_PREFIX", "Library")};
    if (const auto nvcc = findProgram("nvcc"))
        roots.push_back(nvcc->parent_path().parent_path());
    roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
    for (const Paths& versions :
         {entriesStartingWith("/usr/local", "cuda-"),
          entriesStartingWith(
              pathFromEnvironment("ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA"), "v")})
        roots.insert(roots.end(), versions.begin(), versions.end());
    // Where scripts/setup puts one.
    roots.push_back(pathFromEnvironment("HOME", ".local/share/warpscope/cuda"));
    std::erase(roots, Path());
    return roots;
}

Paths librariesIn(const Path& folder) {
    for (const std::string_view prefix : {"libnvrtc.so", "nvrtc64_"}) {
        const Paths found = entriesStartingWith(folder, prefix);
        std::error_code ignored;
        if (found.empty() || !std::filesystem::is_regular_file(found[0], ignored))
            continue;
        // NVRTC loads its built-in functions by bare name, which fails off the library path.
        Paths libraries = entriesStartingWith(
            folder, prefix.starts_with("lib") ? "libnvrtc-builtins.so" : "nvrtc-builtins64_");
        libraries.resize(std::min<std::size_t>(libraries.size(), 1));
        libraries.push_back(found[0]);
        return libraries;
    }
    return {};
}

Paths includeFoldersOf(const Path& root) {
    Paths candidates{root / "include"};
    for (const Path& target : entriesStartingWith(root / "targets", ""))
        candidates.push_back(target / "include");
    for (const Path& folder : candidates) {
        std::error_code ignored;
        if (std::filesystem::exists(folder / "cuda_fp16.h", ignored))
            return {folder, folder / "cccl"};
    }
    return {};
}

} // namespace

bool Toolkit::hasHeader(const std::string& name) const {
    constexpr std::string_view kPlain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    if (name.find_first_not_of(kPlain) != std::string::npos || name.starts_with('/') ||
        name.find("..") != std::string::npos)
        return false;
    return std::ranges::any_of(includeFolders, [&](const Path& folder) {
        std::error_code ignored;
        return std::filesystem::is_regular_file(folder / name, ignored);
    });
}

std::optional<int> Toolkit::version() const {
    // libnvrtc-builtins.so.12.8, or nvrtc-builtins64_128.dll
    static const std::regex pattern(R"(builtins(?:\.so\.|64_)(\d\d)\.?(\d))");
    const std::string name = utf8Of(libraries.front().filename());
    std::smatch found;
    if (!std::regex_search(name, found, pattern))
        return std::nullopt;
    return 1000 * std::stoi(found[1]) + 10 * std::stoi(found[2]);
}

std::optional<Toolkit> findToolkit() {
    for (const Path& root : toolkitRoots()) {
        for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu",
                                   "bin/x64", "bin", "."}) {
            if (Paths libraries = librariesIn(root / folder); !libraries.empty())
                return Toolkit{std::move(libraries), includeFoldersOf(root)};
        }
    }
    return std::nullopt;
}

std::string missingToolkitMessage() {
    const std::string named = environmentVariable(kToolkitVariable);
    return fmt::format(
        "NVRTC, the CUDA Toolkit's compiler, was not found{}. Install the toolkit from "
        "developer.nvidia.com/cuda-downloads (it needs no GPU), and set CUDA_PATH to "
        "its folder if that is not a usual one",
        named.empty() ? "" : fmt::format(" ({} is '{}')", kToolkitVariable, named));
}

std::filesystem::path cacheFolder() {
    if (environmentVariable("WARPSCOPE_CACHE") == "none")
        return {};
    for (const Path& folder : {pathFromEnvironment("WARPSCOPE_CACHE"),
                               pathFromEnvironment("XDG_CACHE_HOME", "warpscope"),
                               pathFromEnvironment("LOCALAPPDATA", "warpscope/cache"),
                               pathFromEnvironment("HOME", ".cache/warpscope")}) {
        if (!folder.empty())
            return folder;
    }
    return {};
}

} // namespace warpscope::ptx
