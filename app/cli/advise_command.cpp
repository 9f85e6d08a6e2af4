#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/platform/output_file.h"
#include "model/report/what_if_output.h"

namespace warpscope {
namespace {

std::string describeRepair(const Repair& repaired, const std::string& path) {
    if (repaired.applied.empty())
        return "Wrote " + path + " with its code unchanged: there is no fix that can be applied.";
    std::string remark = "Wrote " + path + " with: ";
    for (const Fix& fix : repaired.applied)
        remark += fix.title + (&fix == &repaired.applied.back() ? "." : "; ");
    return remark;
}

/// This is the one output that may replace its input. There is nobody to ask, so it does so only
/// where nothing can be lost.
void writeRepaired(const StoredText& input, const std::string& text,
                   const std::filesystem::path& path) {
    const Reencoded repaired = input.bytesFor(text, path);
    if (!input.isAt(path)) {
        writeOutputFile(path, repaired.bytes);
        if (repaired.risk)
            printRemark("warning: " + *repaired.risk);
        return;
    }
    if (repaired.risk)
        throw WriteError(path, *repaired.risk + " Save it as UTF-8, or write to another file");
    if (digestOfFile(path) != digestOf(input.bytes))
        throw WriteError(path, "another program has changed it since it was read");
    if (repaired.bytes != input.bytes)
        writeOutputFile(path, repaired.bytes, OutputFile::Purpose::Save);
}

int adviseAndRepair(const Invocation& invocation) {
    const RunOptions options = invocation.runOptions();
    const Advice advice = advise(invocation.scenarios.front(), options);
    const int status = printDiagnostics(advice.baseline);
    const std::optional<std::string> path = invocation.value("--output");
    std::optional<Repair> repaired;
    if (path && status == kExitDone) {
        if (advice.baseline.fromTrace)
            throw InputError("a trace has no code to rewrite: leave out -o to see the advice");
        repaired = repair(advice, options);
        writeRepaired(invocation.firstInput, repaired->text, pathFromUtf8(*path));
    }
    if (invocation.has("--json"))
        printResult(adviceJsonText(advice, repaired ? &*repaired : nullptr));
    else if (status == kExitDone)
        printResult(adviceText(advice, outputStyle()));
    if (path && repaired)
        printRemark(describeRepair(*repaired, *path));
    return invocation.statusOf(advice.baseline);
}

} // namespace

Command adviseCommand() {
    return {.name = "advise",
            .summary = "Search for layouts and settings that make the costly accesses cheaper",
            .options = {jsonOption(),
                        {"-o,--output", "FIXED.cu",
                         "Write the input with the fixes that keep its results"},
                        exactOption(),
                        strictOption(),
                        threadsOption()},
            .example = "warpscope advise transpose.cu -o fixed.cu",
            .run = adviseAndRepair};
}

} // namespace warpscope
