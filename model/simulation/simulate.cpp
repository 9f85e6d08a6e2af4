#include "model/simulation/simulate.h"

#include "model/base/diagnostic_codes.h"
#include "model/launch/builtin_front_end.h"
#include "model/ptx/compiled_front_end.h"
#include "model/simulation/program_run.h"
#include "model/simulation/trace_replay.h"

#include <algorithm>
#include <new>

namespace warpscope {
namespace {

/// The built-in front end first, and the real compiler for what it cannot read.
Translation translateAutomatically(Run& run, const Control& control) {
    Diagnostics asCompiled = run.diagnostics;
    try {
        return translateAsWritten(run.scenario, run.machine, run.diagnostics, control);
    } catch (const InputError& refusal) {
        const bool unsupported = refusal.kind == InputError::Kind::Unsupported;
        // A slip in a snippet needs its answer at once. In a whole file it may be C++ that we
        // misread.
        const bool wholeFile = run.scenario.text.find("__global__") != std::string::npos;
        if (refusal.kind == InputError::Kind::Limit || (!unsupported && !wholeFile))
            throw;
        if (!canCompile()) {
            if (unsupported)
                run.diagnostics.push_back(
                    {Severity::Note,
                     {},
                     "NVRTC would compile this, but it was not found. Install the CUDA Toolkit, or "
                     "set CUDA_PATH to where it is"});
            throw;
        }
        try {
            asCompiled.push_back(
                {Severity::Note, refusal.diagnostic.range,
                 "shown as compiled by NVRTC, since the built-in front end stops here: " +
                     refusal.diagnostic.message,
                 refusal.diagnostic.file});
            Translation translation =
                translateAsCompiled(run.scenario, run.machine, asCompiled, control);
            run.diagnostics = std::move(asCompiled);
            return translation;
        } catch (const InputError&) {
            if (!unsupported)
                throw InputError(refusal);
            run.diagnostics = std::move(asCompiled);
            throw;
        }
    }
}

Translation translate(Run& run, const Control& control) {
    const Compiler compiler = run.preamble.settings.compiler.value_or(Compiler::Auto);
    if (compiler == Compiler::Nvrtc || looksLikePtx(run.scenario.text))
        return translateAsCompiled(run.scenario, run.machine, run.diagnostics, control);
    if (compiler == Compiler::Builtin)
        return translateAsWritten(run.scenario, run.machine, run.diagnostics, control);
    return translateAutomatically(run, control);
}

} // namespace

bool Run::complete() const {
    return !failed() &&
           std::ranges::none_of(diagnostics, codes::leavesTrafficUncounted, &Diagnostic::code);
}

Run simulate(const Scenario& scenario, const RunOptions& options) {
    Run run{scenario};
    try {
        run.preamble = readPreamble(scenario);
        run.fromTrace = run.preamble.trace.has_value();
        if (run.fromTrace) {
            replayTrace(run, options);
            return run;
        }
        run.machine = configure(run.preamble.settings, run.diagnostics);
        Translation translation = translate(run, options.control);
        run.outline = std::move(translation.outline);
        runProgram(std::move(translation.program), run, options);
    } catch (const InputError& error) {
        // A front end throws its first error, and has listed any later ones already.
        const auto later =
            std::ranges::find(run.diagnostics, Severity::Error, &Diagnostic::severity);
        run.diagnostics.insert(later, error.diagnostic);
    } catch (const std::bad_alloc&) {
        run.diagnostics.push_back(
            {Severity::Error, {}, "this computer ran out of memory; try a smaller problem"});
    }
    return run;
}

} // namespace warpscope
