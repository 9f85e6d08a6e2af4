#include "app/cli/command.h"

#include "model/base/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpscope {
namespace {

constexpr int kMaxThreadsOption = 1024;

} // namespace

std::optional<std::string> Invocation::value(const std::string& name) const {
    const std::vector<std::string> all = values(name);
    return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Invocation::values(const std::string& name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::vector<std::string>() : found->second;
}

RunOptions Invocation::runOptions() const {
    RunOptions result;
    result.exact = has("--exact");
    result.control = control;
    if (const std::optional<std::string> text = value("--threads")) {
        const char* end = text->data() + text->size();
        const auto parsed = std::from_chars(text->data(), end, result.threads);
        if (parsed.ec != std::errc() || parsed.ptr != end || result.threads < 0 ||
            result.threads > kMaxThreadsOption)
            throw UsageError(fmt::format("--threads takes a number from 1 to {}, or 0 for every "
                                         "core, not '{}'",
                                         kMaxThreadsOption, clipped(*text, 40)));
    }
    return result;
}

int Invocation::statusOf(const std::vector<const RunSummary*>& runs) const {
    const auto holds = [strict = has("--strict")](const RunSummary* run) {
        return run->complete && (!strict || run->assumed.empty());
    };
    return std::ranges::all_of(runs, holds) ? kExitDone : kExitIncomplete;
}

int Invocation::statusOf(const Run& run) const {
    if (run.failed())
        return kExitBadInput;
    const RunSummary summary = summaryOf(run);
    return statusOf({&summary});
}

CommandOption jsonOption() {
    return {"--json", "", "Print JSON"};
}

CommandOption exactOption() {
    return {"--exact", "", "Run all of a large launch, and never a sample"};
}

CommandOption strictOption() {
    return {"--strict", "", "Exit with status 3 if an assumed value decides the cost of an access"};
}

CommandOption threadsOption() {
    return {"--threads", "N",
            "Simulate on N threads (default: every core). No result depends on it"};
}

} // namespace warpscope
