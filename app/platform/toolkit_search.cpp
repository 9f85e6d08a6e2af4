#include "app/platform/toolkit_search.h"

#include "app/platform/operating_system.h"
#include "app/platform/programs.h"

#include <QDir>
#include <QRegularExpression>
#include <QVersionNumber>

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
/// Folders that are prefixes, and together make one toolkit. CUDA 12's wheels have one each.
using Installation = Paths;

constexpr bool kOnWindows = kThisSystem == OperatingSystem::Windows;

/// A folder that a variable names, or the file system's root, and a pattern below it.
struct UsualPlace {
    const char* variable;
    const char* pattern = "";
};

constexpr std::array<UsualPlace, 4> kChosenPlaces{
    {{"CUDA_PATH"}, {"CUDA_HOME"}, {"CONDA_PREFIX"}, {"VIRTUAL_ENV"}}};

#ifdef Q_OS_WIN
constexpr UsualPlace kOwnPlace{"LOCALAPPDATA", "warpscope/cuda"};
constexpr std::array<UsualPlace, 1> kToolkitPlaces{
    {{"ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v*"}}};
constexpr std::array<UsualPlace, 7> kPythonPlaces{
    {{"APPDATA", "Python/Python3*"},
     {"LOCALAPPDATA", "Programs/Python/Python3*"},
     {"LOCALAPPDATA", "Python/pythoncore-3*"},
     {"LOCALAPPDATA", "Packages/PythonSoftwareFoundation.*/LocalCache/local-packages/Python3*"},
     {"ProgramFiles", "Python3*"},
     {"USERPROFILE", "mini*3"},
     {"USERPROFILE", "anaconda3"}}};
#else
constexpr UsualPlace kOwnPlace{"HOME", ".local/share/warpscope/cuda"};
constexpr std::array<UsualPlace, 4> kToolkitPlaces{{{nullptr, "usr/local/cuda"},
                                                    {nullptr, "opt/cuda"},
                                                    {nullptr, "usr"},
                                                    {nullptr, "usr/local/cuda-*"}}};
constexpr std::array<UsualPlace, 5> kPythonPlaces{{{"HOME", ".local"},
                                                   {nullptr, "usr/local"},
                                                   {"HOME", ".pyenv/versions/*"},
                                                   {"HOME", "mini*3"},
                                                   {"HOME", "anaconda3"}}};
#endif

void appendPaths(Paths& paths, const Paths& more) {
    paths.insert(paths.end(), more.begin(), more.end());
}

std::pair<QVersionNumber, QString> versionInName(const QString& name) {
    static const QRegularExpression kVersion(R"(\d[\d.]*)");
    return {QVersionNumber::fromString(kVersion.match(name).captured()), name};
}

/// What exists below a folder and fits a pattern with wildcards, by falling version.
Paths pathsMatching(const fs::path& folder, const QString& pattern) {
    std::error_code ignored;
    if (!fs::exists(folder, ignored))
        return {};
    if (pattern.isEmpty())
        return {folder};
    QStringList names{pattern.section('/', 0, 0)};
    if (names.front().contains('*'))
        names = QDir(folder).entryList(names, QDir::AllEntries | QDir::NoDotAndDotDot);
    std::ranges::sort(names, std::greater(), versionInName);
    Paths found;
    for (const QString& name : names) {
        // NVRTC's "alt" builds have another compiler inside.
        if (!name.contains(".alt."))
            appendPaths(found,
                        pathsMatching(folder / name.toStdU16String(), pattern.section('/', 1)));
    }
    return found;
}

/// In the order of the patterns, and then of the folders.
Paths pathsMatchingAny(const Paths& folders, std::initializer_list<const char*> patterns) {
    Paths found;
    for (const char* pattern : patterns) {
        for (const fs::path& folder : folders)
            appendPaths(found, pathsMatching(folder, pattern));
    }
    return found;
}

Paths foldersAt(const UsualPlace& place) {
    const QString base = place.variable != nullptr ? qEnvironmentVariable(place.variable) : "/";
    return base.isEmpty() ? Paths()
                          : pathsMatching(QDir(base).filesystemAbsolutePath(), place.pattern);
}

std::vector<Installation> installationsIn(const fs::path& root) {
    // conda on Windows keeps what is not Python in Library.
    std::vector<Installation> installations{{root}, {root / "Library"}};
    for (const fs::path& wheels :
         pathsMatchingAny({root}, {"nvidia", "site-packages/nvidia", "Lib/site-packages/nvidia",
                                   "lib/python3*/*-packages/nvidia"})) {
        for (const fs::path& whole : pathsMatching(wheels, "cu1*"))
            installations.push_back({whole});
        installations.push_back(pathsMatching(wheels, "cuda_*"));
    }
    return installations;
}

Paths nvrtcOf(const Installation& installation) {
    const Paths folders = pathsMatchingAny(
        installation, {"lib64", "lib", "lib/*-linux-gnu", "bin/x64", "bin/x86_64", "bin", ""});
    for (const fs::path& folder : folders) {
        const Paths found = pathsMatchingAny({folder}, {"libnvrtc.so*", "nvrtc64_*.dll"});
        if (found.empty())
            continue;
        // NVRTC loads its built-in functions by bare name, which fails off the library path.
        Paths libraries =
            pathsMatchingAny({folder}, {"libnvrtc-builtins.so*", "nvrtc-builtins64_*.dll"});
        libraries.resize(std::min<std::size_t>(libraries.size(), 1));
        libraries.push_back(found.front());
        return libraries;
    }
    return {};
}

Paths includeFoldersOf(const Installation& installation) {
    const Paths headers =
        pathsMatchingAny(installation, {"include/cuda_fp16.h", "targets/*/include/cuda_fp16.h"});
    if (headers.empty())
        return {};
    Paths folders{headers.front().parent_path()};
    // conda on Windows has the C++ library in targets/x64.
    appendPaths(folders, pathsMatchingAny(folders, {"cccl", "targets/x64", "targets/x64/cccl"}));
    for (const fs::path& folder : pathsMatchingAny(installation, {"include"})) {
        if (installation.size() > 1 && folder != folders.front())
            folders.push_back(folder);
    }
    return folders;
}

fs::path programOf(const Installation& installation, const std::string& name) {
    return findProgramIn(name, pathsMatchingAny(installation, {"bin"})).value_or(fs::path());
}

fs::path disassemblerAmong(const Paths& roots) {
    for (const fs::path& root : roots) {
        for (const Installation& installation : installationsIn(root)) {
            if (fs::path program = programOf(installation, "nvdisasm"); !program.empty())
                return program;
        }
    }
    return {};
}

} // namespace

std::vector<std::filesystem::path> toolkitRoots() {
    if (!qEnvironmentVariableIsEmpty("WARPSCOPE_CUDA"))
        return foldersAt({"WARPSCOPE_CUDA"});
    Paths roots;
    const auto add = [&](const auto& places) {
        for (const UsualPlace& place : places)
            appendPaths(roots, foldersAt(place));
    };
    add(kChosenPlaces);
    if (const auto nvcc = findProgramOnPath("nvcc"))
        roots.push_back(nvcc->parent_path().parent_path());
    add(kToolkitPlaces);
    add(std::array{kOwnPlace});
    if (const auto python = findProgramOnPath(kOnWindows ? "python" : "python3"))
        roots.push_back(kOnWindows ? python->parent_path() : python->parent_path().parent_path());
    add(kPythonPlaces);
    return roots;
}

ToolkitPaths toolkitAmong(const std::vector<std::filesystem::path>& roots) {
    // The compilers and the assembler come from one toolkit, since each must read the others' PTX.
    for (const fs::path& root : roots) {
        for (const Installation& installation : installationsIn(root)) {
            Paths libraries = nvrtcOf(installation);
            if (libraries.empty())
                continue;
            const fs::path disassembler = programOf(installation, "nvdisasm");
            // On Windows nvcc needs Visual Studio's compiler, whose includes we cannot vet.
            return {.nvrtcLibraries = std::move(libraries),
                    .includeFolders = includeFoldersOf(installation),
                    .nvcc = kOnWindows ? fs::path() : programOf(installation, "nvcc"),
                    .assembler = programOf(installation, "ptxas"),
                    .disassembler = disassembler.empty() ? disassemblerAmong(roots) : disassembler};
        }
    }
    return {.disassembler = disassemblerAmong(roots)};
}

ToolkitPaths searchForToolkit() {
    const std::string named = qEnvironmentVariable("WARPSCOPE_CUDA").toStdString();
    if (named == "none")
        return {.named = named};
    ToolkitPaths paths = toolkitAmong(toolkitRoots());
    paths.named = named;
    if (paths.disassembler.empty())
        paths.disassembler =
            findProgramOnPath("nvdisasm").value_or(disassemblerAmong(foldersAt(kOwnPlace)));
    return paths;
}

} // namespace warpscope
