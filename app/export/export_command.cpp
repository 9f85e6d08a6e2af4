#include "app/export/export_command.h"

#include "app/cli/console.h"
#include "app/export/export_flags.h"
#include "app/export/story_file.h"
#include "app/platform/disk_files.h"
#include "app/platform/output_file.h"
#include "app/platform/trace_file.h"
#include "app/platform/unpacked_export.h"
#include "model/base/ascii.h"
#include "model/base/wording.h"
#include "model/report/report_csv.h"
#include "model/report/report_json.h"
#include "model/whatif/alike_runs.h"
#include "model/whatif/assumption_trials.h"
#include "views/export/exporter.h"
#include "views/export/frame_files.h"
#include "views/export/live_page.h"
#include "views/export/offscreen_application.h"
#include "views/export/side_by_side.h"
#include "views/export/story.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpscope {
namespace {

/// The recording starts this far before the first step, so that a view can say who fetched a line.
constexpr RequestIndex kRecordedLeadIn = 20'000;
/// Room for the lead-in and the longest range, even if every lane takes a sector of its own.
constexpr std::uint64_t kRecordedSectors = 1'500'000;

void reportWritten(const std::vector<std::filesystem::path>& files) {
    if (files.size() > 2)
        printRemark(fmt::format("Wrote {}, {} to {}", counted(files.size(), "frame"),
                                utf8Of(files.front()), utf8Of(files.back())));
    else
        for (const std::filesystem::path& file : files)
            printRemark("Wrote " + utf8Of(file));
}

bool asksForComparison(const Invocation& invocation) {
    return invocation.scenarios.size() > 1 || invocation.has("--vs");
}

/// With the files that it came with, if it was opened from an export.
void writeScenario(const Run& run, const StoredText& input, const std::filesystem::path& output) {
    Scenario scenario = run.scenario;
    scenario.text = scenarioToEmbed(run).text;
    const UnpackedExport unpacked = unpackExport(scenario);
    OutputFile file(output);
    file.write(input.bytesFor(unpacked.text, output).bytes);
    for (const std::filesystem::path& place : writeUnpackedFiles(unpacked, output))
        reportWritten({output.parent_path() / place});
    file.commit();
}

/// A trace, the counters, or the scenario with its flags written in.
int exportText(const Invocation& invocation, const std::filesystem::path& output,
               std::string_view extension) {
    const Scenario& scenario = invocation.scenarios.front();
    if (asksForComparison(invocation))
        throw UsageError(
            "a comparison exports as a picture; `warpscope compare --json` has its data");
    const bool trace = extension == ".csv" && !invocation.has("--data");
    const Run run = trace ? exportTrace(scenario, output, invocation.control)
                          : simulateAndWeigh(scenario, invocation.runOptions());
    if (const int status = printDiagnostics(run); run.failed())
        return status;
    if (extension == ".cu")
        writeScenario(run, invocation.firstInput, output);
    else if (!trace)
        writeOutputFile(output, extension == ".json" ? reportJsonText(run) : reportCsv(run));
    reportWritten({output});
    return invocation.statusOf(run);
}

/// In a PTX file, the copies that unrolling made of an access share the row of the first.
bool standsOnLine(const Site& site, int line) {
    return site.range.line == line ||
           (site.range.line == site.ptxLine && std::ranges::count(site.ptxCopies, line) != 0);
}

bool isShownOnLine(const Site& site, int line) {
    return site.place().range.line == line;
}

/// The input's own lines come before those of the other files that rows name.
RequestIndex firstRequestOfLine(const Run& run, int line) {
    const Recording& recording = *run.recording;
    for (const auto matches : {standsOnLine, isShownOnLine}) {
        for (RequestIndex index = recording.first(); index < recording.end(); ++index) {
            const RecordedRequest& request = recording.at(index);
            if (matches(run.report.launches[request.launch].sites[request.site].site, line))
                return index;
        }
    }
    throw ExportError(fmt::format("line {} makes none of the first {}", line,
                                  counted(recording.end(), "request")));
}

RequestRange askedRange(const Recording& recording, const PictureFlags& flags, RequestIndex first) {
    if (!recording.contains(first))
        throw ExportError(fmt::format("there is no step {}: the run has {}", formatCount(first + 1),
                                      counted(recording.runLength(), "request")));
    const RequestRange range{
        first, std::min(flags.lastStep.value_or(recording.end()), recording.end() - 1)};
    if (!isSequence(flags.options.format) && range.count() > 1) {
        printRemark(fmt::format("note: a diagram shows one step, so this is step {}", first + 1));
        return {first, first};
    }
    if (flags.lastStep > range.last && range.count() <= kMaxExportSteps)
        printRemark(fmt::format("note: the steps end at {}", formatCount(range.last + 1)));
    return range;
}

RequestRange rangeToExport(const Run& run, const PictureFlags& flags) {
    if (!showsRequest(flags.view))
        return {};
    if (!run.recording || run.recording->runLength() == 0)
        throw ExportError("there is nothing to draw, since the code makes no memory request");
    const Recording& recording = *run.recording;
    if (flags.firstStep)
        return askedRange(recording, flags, *flags.firstStep);
    if (!flags.line)
        return usualRange(recording, flags.view, flags.options.format,
                          tellingRequest(recording, flags.view));
    const RequestIndex first = firstRequestOfLine(run, *flags.line);
    return {first, usualRange(recording, flags.view, flags.options.format, first).last};
}

ViewOptions viewOptionsFor(const Run& run, const PictureFlags& flags) {
    ViewOptions options = flags.viewOptions;
    if (options.sm >= run.machine.gpu->smCount)
        throw ExportError(fmt::format("the {} has SMs 0 to {}", run.machine.gpu->name,
                                      run.machine.gpu->smCount - 1));
    if (!flags.array)
        return options;
    std::vector<std::string> names;
    for (const ArrayInfo& array : run.report.arrays) {
        if (array.name == *flags.array) {
            options.array = static_cast<int>(names.size());
            return options;
        }
        names.push_back(array.name);
    }
    throw ExportError(fmt::format("no array is named '{}'; the arrays are {}",
                                  clipped(*flags.array, 40),
                                  clipped(fmt::format("{}", fmt::join(names, ", ")), 200)));
}

void warnOfOlderFrames(const std::filesystem::path& output, std::size_t frameCount) {
    std::error_code ignored;
    const std::filesystem::path next = framePath(output, frameCount + 1);
    if (std::filesystem::exists(next, ignored))
        printRemark(fmt::format("warning: the frames from {} on are left from an earlier export",
                                utf8Of(next)));
}

/// One run, or the two sides of a comparison.
std::vector<Run> runsToDraw(const Invocation& invocation, const RunOptions& options) {
    if (!asksForComparison(invocation))
        return {simulateAndWeigh(invocation.scenarios.front(), options)};
    Scenario changed = invocation.scenarios.back();
    for (const std::string& settings : invocation.values("--vs"))
        changed.overrides = withSettings(changed.overrides, settings);
    const std::array<Run, 2> runs = simulateAlike(invocation.scenarios.front(), changed, options);
    return {runs.begin(), runs.end()};
}

RunOptions recordingOptions(const Invocation& invocation, const PictureFlags& flags) {
    RunOptions options = invocation.runOptions();
    options.record = showsRequest(flags.view) || showsTime(flags.view) ||
                     (descriptorOf(flags.view).controls & kArrayControl) != 0;
    options.recordSectors = kRecordedSectors;
    if (flags.firstStep > kRecordedLeadIn)
        options.recordFrom = flags.firstStep.value_or(0) - kRecordedLeadIn;
    return options;
}

std::unique_ptr<Drawing> drawingOfRuns(const std::vector<std::shared_ptr<const Run>>& runs,
                                       const PictureFlags& flags) {
    const RequestRange range = rangeToExport(*runs.front(), flags);
    if (flags.view == View::Roofline && runs.size() > 1 &&
        runs[0]->machine.gpu == runs[1]->machine.gpu)
        return drawingOfView(runs[0], flags.view, range, {.otherRun = runs[1]});
    const auto draw = [&](const std::shared_ptr<const Run>& run) {
        return drawingOfView(run, flags.view, range, viewOptionsFor(*run, flags));
    };
    return runs.size() == 1 ? draw(runs.front())
                            : sideBySide(draw(runs.front()), draw(runs.back()));
}

int exportPicture(const Invocation& invocation, const std::filesystem::path& output) {
    const PictureFlags flags = readPictureFlags(invocation, output);
    std::vector<std::shared_ptr<const Run>> runs;
    for (Run& run : runsToDraw(invocation, recordingOptions(invocation, flags))) {
        runs.push_back(std::make_shared<Run>(std::move(run)));
        if (const int status = printDiagnostics(*runs.back()); runs.back()->failed())
            return status;
    }

    const OffscreenApplication application;
    const auto drawing = drawingOfRuns(runs, flags);
    const auto files = flags.worksheet
                           ? exportWorksheet(*drawing, output, flags.options, invocation.control)
                           : exportDrawing(*drawing, output, flags.options, invocation.control);
    reportWritten(files);
    if (flags.options.scenario && canCarryScenario(flags.options.format)) {
        if (const auto why = whyNotSelfContained(*runs.back()))
            printRemark("note: " + *why);
    }
    if (flags.options.format == ExportFormat::PngFrames)
        warnOfOlderFrames(output, files.size());
    return std::max(invocation.statusOf(*runs.front()), invocation.statusOf(*runs.back()));
}

int exportStory(const Invocation& invocation, const std::filesystem::path& output) {
    if (asksForComparison(invocation) || invocation.has("--worksheet"))
        throw UsageError("a story is of one input, and is no worksheet");
    const ExportOptions options = readPictureFlags(invocation, output).options;
    const InputFile file = fileOnDisk(pathFromUtf8(invocation.value("--story").value_or("")));
    const OffscreenApplication application;
    std::vector<StoryScene> scenes;
    Diagnostics diagnostics;
    int status = kExitDone;
    for (const SceneRequest& scene : readStory(file, invocation)) {
        const PictureFlags& flags = scene.flags;
        const auto run = std::make_shared<const Run>(
            simulateAndWeigh(scene.scenario, recordingOptions(invocation, flags)));
        if (run->failed())
            return printDiagnostics(*run);
        for (Diagnostic diagnostic : run->diagnostics) {
            diagnostic.count = 0; // Every scene repeats most of them.
            addDiagnostic(diagnostics, std::move(diagnostic));
        }
        status = std::max(status, invocation.statusOf(*run));
        RequestRange range = rangeToExport(*run, flags);
        if (!flags.firstStep)
            range.last = range.first;
        scenes.push_back({drawingOfView(run, flags.view, range, viewOptionsFor(*run, flags)),
                          scene.caption, scene.change});
    }
    printDiagnostics(diagnostics, invocation.scenarios.front());
    reportWritten(exportDrawing(*storyOf(std::move(scenes)), output, options, invocation.control));
    return status;
}

int exportLivePage(const Invocation& invocation, const std::filesystem::path& output) {
    if (formatOfPath(output) != ExportFormat::Html)
        throw UsageError("--live writes a web page, so the output must end in .html");
    if (asksForComparison(invocation) || invocation.has("--story") || invocation.has("--worksheet"))
        throw UsageError("a live page opens one input, and is no story or worksheet");
    const View view = readPictureFlags(invocation, output).view;
    const Run run =
        writeLivePage(invocation.scenarios.front(), invocation.has("--view") ? nameOf(view) : "",
                      output, invocation.control);
    if (const int status = printDiagnostics(run); run.failed()) {
        printRemark("note: this was run as a live page would run it, without NVIDIA's tools");
        return status;
    }
    reportWritten({output});
    return invocation.statusOf(run);
}

int runExport(const Invocation& invocation) {
    const std::filesystem::path output = pathFromUtf8(invocation.value("--output").value_or(""));
    const std::string extension = lowercased(utf8Of(output.extension()));
    const bool table = extension == ".csv" || extension == ".json";
    if (invocation.has("--data") && !table)
        throw UsageError("--data writes the counters, so the output must end in .csv or .json");
    if (invocation.has("--live"))
        return exportLivePage(invocation, output);
    if (invocation.has("--story"))
        return exportStory(invocation, output);
    return table || extension == ".cu" ? exportText(invocation, output, extension)
                                       : exportPicture(invocation, output);
}

} // namespace

Command exportCommand() {
    std::vector<CommandOption> options = pictureOptions();
    options.insert(options.begin(),
                   {"-o,--output",
                    "FILE",
                    "Its ending chooses the format: svg, pdf, png, gif, mp4, webm, html, csv (a "
                    "trace), json (the report) or cu (the scenario)",
                    {},
                    true});
    options.push_back({"--vs", "SETTINGS", "Draw a second side, with these flags in quotes"});
    options.push_back({"--live", "", "With .html: the whole program in the page, not a recording"});
    options.push_back({"--data", "", "Write the counters of each access instead of a trace"});
    options.push_back(exactOption());
    options.push_back(strictOption());
    options.push_back(threadsOption());
    return {.name = "export",
            .summary = "Write a diagram, an animation, a web page, a worksheet or data",
            .maxInputs = 2,
            .options = options,
            .exclusive = {"--steps", "--line"},
            .example = "warpscope export -e 'a[3 * i]' --arch fermi -o stride.gif",
            .run = runExport};
}

} // namespace warpscope
