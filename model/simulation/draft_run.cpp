#include "model/simulation/draft_run.h"

namespace warpscope {

WhileCompiling draftWhileCompiling(const Run& soFar, const RunOptions& options) {
    if (!options.onPreview)
        return {};
    return [&soFar, &options](const std::stop_token& compiled) {
        const auto show = [&](Run draft) {
            draft.scenario.overrides = soFar.scenario.overrides;
            draft.preamble = soFar.preamble;
            if (!draft.failed() && draft.recording && draft.recording->end() != 0)
                options.onPreview(std::make_shared<const Run>(std::move(draft)));
        };
        Scenario scenario = soFar.scenario;
        scenario.overrides.settings.compiler = Compiler::Optimised;
        RunOptions drafting = options;
        drafting.control = {compiled};
        drafting.onPreview = [&](const std::shared_ptr<const Run>& first) { show(*first); };
        try {
            show(simulate(scenario, drafting));
        } catch (const Cancelled&) {
            return; // The compiled code takes over.
        }
    };
}

} // namespace warpscope
