// The search for NVIDIA's tools, in empty files that lie as each installer leaves them.

#include "app/platform/missing_tools.h"
#include "app/platform/toolkit_search.h"
#include "model/base/paths.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"

using namespace warpscope;

constexpr bool kSearchesWindows = kThisSystem == OperatingSystem::Windows;

class MockTools {
public:
    /// A program gets the ending and the permission that it needs here.
    std::filesystem::path add(const QString& name) const {
        const bool program = name.contains("bin/") && !name.endsWith(".dll");
        std::filesystem::path path =
            folder_.write(name.toStdString() + (program && kSearchesWindows ? ".exe" : ""), "");
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
        return path;
    }
    std::filesystem::path operator/(const QString& name) const {
        return folder_.path() / name.toStdU16String();
    }

private:
    test::ScratchFolder folder_;
};

/// Sets a variable for as long as the result lives.
static auto withVariable(const char* name, const QByteArray& value) {
    auto restore = qScopeGuard([name, earlier = qgetenv(name)] { qputenv(name, earlier); });
    qputenv(name, value);
    return restore;
}

class ToolkitSearchTest : public QObject {
    Q_OBJECT

private slots:
    void eachLayoutIsFound_data() {
        for (const char* column : {"below", "nvrtc", "headers", "programs"})
            QTest::addColumn<QString>(column);
        const auto row = [](const char* name, const char* below, const char* nvrtc,
                            const char* headers, const char* programs) {
            QTest::newRow(name) << below << nvrtc << headers << programs;
        };
        row("Linux toolkit", "", "lib64/libnvrtc.so.13", "include", "bin");
        row("Windows toolkit 12", "", "bin/nvrtc64_120_0.dll", "include", "bin");
        row("Windows toolkit 13", "", "bin/x64/nvrtc64_130_0.dll", "include", "bin");
        row("Linux conda", "", "lib/libnvrtc.so.13", "targets/x86_64-linux/include", "bin");
        row("Windows conda", "Library/", "bin/nvrtc64_120_0.dll", "include", "bin");
        row("pip --target", "nvidia/cu13/", "lib/libnvrtc.so.13", "include", "bin");
        row("Linux pip 13", "lib/python3.12/site-packages/nvidia/cu13/", "lib/libnvrtc.so.13",
            "include", "bin");
        row("Linux pip 12", "lib/python3.11/dist-packages/nvidia/", "cuda_nvrtc/lib/libnvrtc.so.12",
            "cuda_runtime/include", "cuda_nvcc/bin");
        row("Windows pip 13", "Lib/site-packages/nvidia/cu13/", "bin/x86_64/nvrtc64_130_0.dll",
            "include", "bin");
        row("Windows pip 12", "site-packages/nvidia/", "cuda_nvrtc/bin/nvrtc64_120_0.dll",
            "cuda_runtime/include", "cuda_nvcc/bin");
    }

    void eachLayoutIsFound() {
        QFETCH(QString, below);
        QFETCH(QString, nvrtc);
        QFETCH(QString, headers);
        QFETCH(QString, programs);
        const MockTools tools;
        const QString prefix = "José's tools/" + below;
        const auto library = tools.add(prefix + nvrtc);
        const auto header = tools.add(prefix + headers + "/cuda_fp16.h");
        const auto assembler = tools.add(prefix + programs + "/ptxas");
        const auto disassembler = tools.add(prefix + programs + "/nvdisasm");
        const ToolkitPaths found = toolkitAmong({tools / "absent", tools / "José's tools"});
        QVERIFY(found.nvrtcLibraries == std::vector{library});
        QVERIFY(found.includeFolders == std::vector{header.parent_path()});
        QVERIFY(equivalent(found.assembler, assembler));
        QVERIFY(equivalent(found.disassembler, disassembler));
    }

    void theBuiltinsComeFirstAndTheAltBuildIsPassedOver() {
        const MockTools tools;
        tools.add("bin/nvrtc64_130_0.alt.dll");
        tools.add("bin/nvrtc-builtins.alt64_130.dll");
        const std::vector expected{tools.add("bin/nvrtc-builtins64_130.dll"),
                                   tools.add("bin/nvrtc64_130_0.dll")};
        QVERIFY(toolkitAmong({tools / ""}).nvrtcLibraries == expected);
    }

    void theHeadersOfEveryWheelAreRead() {
        const MockTools tools;
        tools.add("nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
        const std::vector expected{
            tools.add("nvidia/cuda_runtime/include/cuda_fp16.h").parent_path(),
            tools.add("nvidia/cuda_cccl/include/cub").parent_path()};
        QVERIFY(toolkitAmong({tools / ""}).includeFolders == expected);
    }

    void onlyTheDisassemblerMayComeFromAnotherToolkit() {
        const MockTools tools;
        tools.add("first/lib/libnvrtc.so.12");
        tools.add("second/nvidia/cu13/bin/ptxas");
        const auto disassembler = tools.add("second/nvidia/cu13/bin/nvdisasm");
        const ToolkitPaths found = toolkitAmong({tools / "first", tools / "second"});
        QVERIFY(found.assembler.empty());
        QVERIFY(equivalent(found.disassembler, disassembler));
    }

    void environmentsComeFirstAndVersionsFall() {
        const MockTools tools;
        const QString versions =
            kSearchesWindows ? "home/NVIDIA GPU Computing Toolkit/CUDA/v" : "home/.pyenv/versions/";
        const std::vector expected{tools.add("cuda/x").parent_path(),
                                   tools.add("conda/x").parent_path(),
                                   tools.add("venv/x").parent_path(),
                                   tools.add(versions + "12.10/x").parent_path(),
                                   tools.add(versions + "12.9/x").parent_path(),
                                   tools.add(versions + "9.2/x").parent_path()};
        const auto pointAt = [&](const char* variable, const char* name) {
            return withVariable(variable, utf8Of(tools / name).c_str());
        };
        const std::tuple variables{withVariable("WARPSCOPE_CUDA", ""), pointAt("CUDA_PATH", "cuda"),
                                   pointAt("CONDA_PREFIX", "conda"), pointAt("VIRTUAL_ENV", "venv"),
                                   pointAt(kSearchesWindows ? "ProgramFiles" : "HOME", "home")};
        std::vector<std::filesystem::path> roots = toolkitRoots();
        std::erase_if(roots,
                      [&](const auto& root) { return std::ranges::count(expected, root) == 0; });
        QVERIFY(roots == expected);
    }

    void eachSystemGetsItsOwnAdvice() {
        using enum OperatingSystem;
        const auto advice = [](OperatingSystem system, const std::string& named = {}) {
            return QString::fromStdString(howToGetTool(Toolkit::Tool::Disassembler, named, system));
        };
        QVERIFY(advice(Linux).contains("--target ~/.local/share/warpscope/cuda"));
        QVERIFY(advice(Windows).contains("py -m pip install") && !advice(Windows).contains('~'));
        QVERIFY(advice(Linux, "/x").contains("limits the search to '/x'"));
        for (const OperatingSystem system : {MacOs, Browser})
            QVERIFY(advice(system).contains("PTX") && !advice(system).contains("pip"));
    }
};

WARPSCOPE_TEST(ToolkitSearchTest)
#include "toolkit_search_test.moc"
