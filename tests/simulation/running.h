#pragma once

#include "model/simulation/simulate.h"

namespace warpscope::test {

/// Runs text on the built-in front end, with a recording unless the options say otherwise.
inline Run runText(std::string text, const RunOptions& options = {.record = true}) {
    Scenario scenario{std::move(text)};
    scenario.overrides.settings.compiler = Compiler::Builtin;
    return simulate(scenario, options);
}

/// Warnings and errors, a line each, as "3: error: ...".
inline std::string complaintsOf(const Run& run) {
    std::string text;
    for (const Diagnostic& each : run.diagnostics)
        if (each.severity != Severity::Note)
            text += std::to_string(each.range.line) + ": " + nameOf(each.severity) + ": " +
                    each.message + "\n";
    return text;
}

inline const Site& siteOf(const Run& run, RequestIndex index) {
    const RecordedRequest& record = run.recording->at(index);
    return run.report.launches[record.launch].sites[record.site].site;
}

/// The recorded requests that touch one array.
inline std::vector<Request> requestsOn(const Run& run, std::string_view array) {
    std::vector<Request> requests;
    for (RequestIndex index = 0; run.recording && index < run.recording->end(); ++index)
        if (run.report.arrays[siteOf(run, index).array].name == array)
            requests.push_back(run.recording->request(index));
    return requests;
}

} // namespace warpscope::test
