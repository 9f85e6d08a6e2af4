#include "tests/fuzz/fuzz_targets.h"

#include "app/platform/decoding.h"
#include "app/platform/disk_files.h"
#include "app/platform/open_input.h"
#include "app/platform/temporary_file.h"
#include "model/advice/reading/array_uses.h"
#include "model/advice/reading/variables.h"
#include "model/course/assignment.h"
#include "model/explain/profile_comparison.h"
#include "model/paste/cleaning.h"
#include "model/paste/notebook.h"
#include "model/ptx/compiled_front_end.h"
#include "model/report/diagnostic_text.h"
#include "model/report/marks_output.h"
#include "model/report/report_csv.h"
#include "model/report/report_json.h"
#include "model/report/report_text.h"
#include "model/sass/syntax/listing.h"
#include "model/scenario/directive_edits.h"
#include "tests/fuzz/project_fuzzing.h"

#include <condition_variable>
#include <thread>

namespace warpscope::test {
namespace {

// A long run is no fault, but one that cannot be cancelled is, and shows as a timeout. The readers
// are what is fuzzed, so they get the time to finish even under the sanitizers.
constexpr std::chrono::milliseconds kTimeToRead{1000};
constexpr std::chrono::milliseconds kTimeToRun{100};
/// One input in so many takes the slow way: a real GPU, or its whole grid.
constexpr std::size_t kInputsPerSlowOne = 16;

constexpr const char* kEverySpaceSnippet =
    "//@ block 64\n//@ grid 3\n"
    "a[3 * i] = LocalArray[i] + tile[2 * i] + constTable[i % 3] + __ldg(&b[i]);";

class FuzzedFile {
public:
    FuzzedFile(const std::string& name, std::string_view bytes) : file_(makeTemporaryFile(name)) {
        if (!bytes.empty())
            file_->writeAt(0, bytes);
    }
    std::filesystem::path path() const { return file_->path(); }

private:
    std::unique_ptr<TemporaryFile> file_;
};

void sleepUnlessStopped(const std::stop_token& stop, std::chrono::milliseconds time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

/// Further blocks would run the same code again.
void keepFirstBlocks(ir::Program& program) {
    for (ir::Launch& launch : program.launches) {
        const Dim3 cluster = launch.clusterShape();
        launch.grid = {std::min(launch.grid.x, 2 * cluster.x), std::min(launch.grid.y, cluster.y),
                       std::min(launch.grid.z, cluster.z)};
    }
}

/// Runs the scenario and prints it in every way, since a report may trip over what a parser let by.
bool runFuzzed(Scenario scenario) {
    scenario.overrides.settings.compiler = Compiler::Builtin;
    if (!scenario.files)
        scenario.files = diskFiles();
    std::stop_source stop;
    std::stop_source read;
    const std::jthread timer([&](const std::stop_token& done) {
        const std::stop_callback alsoRead(done, [&] { read.request_stop(); });
        sleepUnlessStopped(read.get_token(), kTimeToRead);
        sleepUnlessStopped(done, kTimeToRun);
        stop.request_stop();
    });
    const auto onTranslated = [&](Translation& translation) {
        read.request_stop();
        if (scenario.text.size() % kInputsPerSlowOne != 0)
            keepFirstBlocks(translation.program);
    };
    try {
        const Run run = simulate(scenario, {.threads = 1,
                                            .effort = 0.01,
                                            .record = true,
                                            .control = {stop.get_token()},
                                            .onTranslated = onTranslated});
        diagnosticsText(run.diagnostics, scenario);
        reportJsonText(run);
        reportCsv(run);
        reportText(run);
        if (run.preamble.hasTargets) {
            const std::vector marks{markOwnTargets(
                scenario, {.threads = 1, .effort = 0.01, .control = {stop.get_token()}})};
            for (const auto print : {marksCsv, marksJsonText, marksJunit})
                print(marks);
            marksText(marks);
        }
        return !run.failed();
    } catch (const Cancelled&) {
        return true;
    }
}

/// Setting up a real GPU's caches would take most of the time that is meant for the parser.
Scenario onSmallGpu(Scenario scenario) {
    static const FuzzedFile gpu("small.json", R"({"format": 1, "base": "sm_90", "name": "Small",
        "figures": {"sm_count": 2, "l2_bytes": 262144}})");
    scenario.overrides.settings.arch = utf8Of(gpu.path());
    return scenario;
}

/// The advisor reads the text again without preprocessing it, so it meets even what #if hides.
void readAsTheAdvisorDoes(std::string text) {
    try {
        const advice::WrittenCode code(std::move(text));
        for (const advice::Variable* variable : code.variables())
            advice::findUses(code, *variable->name);
        advice::storesIn(code, code.allCode());
    } catch (const InputError&) {
        return; // Namespaces nest past the limit.
    }
}

bool fuzzSource(std::string_view input) {
    readAsTheAdvisorDoes(decodeText(input));
    return runFuzzed(onSmallGpu({decodeText(input)}));
}

/// Cleaning must keep the lines, since every place that is reported relies on it.
bool fuzzPaste(std::string_view input) {
    std::string text = decodeText(input);
    try {
        text = paste::scriptOfNotebook(text).value_or(text);
    } catch (const InputError&) {
        return false;
    }
    if (std::ranges::count(paste::cleaned(text).text, '\n') != std::ranges::count(text, '\n'))
        throw std::logic_error("cleaning changed the number of lines");
    return fuzzSource(text);
}

/// The input's lines become the directives of a small kernel, or of a small trace.
bool fuzzDirectives(std::string_view input) {
    std::string text = "//@ ";
    for (const char each : decodeText(input))
        text += each == '\n' ? "\n//@ " : std::string(1, each);
    const FuzzedFile trace("t.csv", "space,lane0,lane1\nglobal,4096,8192\nshared,0,128\n");
    text += "\n__global__ void k(float* a, const int* at, int n) { a[at[threadIdx.x % n]] = 0; }\n"
            "__global__ void r(float* a, const int* at, int n) { a[threadIdx.x] *= 2; }\n";
    withOverrides(text, {.settings = {.arch = "sm_35"}, .grid = Dim3{2}, .defines = {{"N", "3"}}});
    return runFuzzed({text, "directives.cu", trace.path().parent_path()});
}

bool fuzzPtx(std::string_view input) {
    const std::string text = decodeText(input);
    return looksLikePtx(text) && runFuzzed(onSmallGpu({text}));
}

bool fuzzListing(std::string_view input) {
    const std::string text = decodeText(input);
    return sass::looksLikeListing(text) && runFuzzed(onSmallGpu({text}));
}

bool fuzzTrace(std::string_view input) {
    const FuzzedFile file("input", input);
    try {
        const OpenedInput opened = openInput(file.path());
        const bool onItsOwnGpu = input.size() % kInputsPerSlowOne == 0;
        return opened.kind != InputKind::Text &&
               runFuzzed(onItsOwnGpu ? opened.scenario : onSmallGpu(opened.scenario));
    } catch (const InputError&) {
        return false;
    }
}

bool fuzzProfile(std::string_view input) {
    static const Run run = simulate({kEverySpaceSnippet});
    try {
        const ProfileComparison profile =
            compareWithProfile(run, fileOfBytes("p.csv", std::string(input)));
        profileComparisonText(profile);
        profileComparisonCsv(profile);
        reportJsonText(run, &profile);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

bool fuzzGpu(std::string_view input) {
    const FuzzedFile file("gpu.json", input);
    Scenario scenario{kEverySpaceSnippet};
    scenario.overrides.settings.arch = utf8Of(file.path());
    return runFuzzed(scenario);
}

} // namespace

const std::map<std::string, FuzzTarget>& fuzzTargets() {
    static const std::map<std::string, FuzzTarget> targets{
        {"project", fuzzProject}, {"build", fuzzBuildFiles},      {"source", fuzzSource},
        {"paste", fuzzPaste},     {"directives", fuzzDirectives}, {"ptx", fuzzPtx},
        {"trace", fuzzTrace},     {"profile", fuzzProfile},       {"gpu", fuzzGpu},
        {"sass", fuzzListing}};
    return targets;
}

} // namespace warpscope::test
