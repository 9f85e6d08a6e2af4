#include "model/simulation/front_end_choice.h"

#include "model/base/diagnostic_codes.h"
#include "model/launch/builtin_front_end.h"
#include "model/ptx/compiled_front_end.h"

namespace warpscope {
namespace {

class AutomaticChoice {
public:
    AutomaticChoice(const Scenario& scenario, const Machine& machine, Diagnostics& diagnostics,
                    const Control& control)
        : scenario(scenario), machine(machine), diagnostics(diagnostics), control(control),
          compilerDiagnostics(diagnostics) {}

    /// The built-in front end reads first: it takes a moment, and tells a snippet from a kernel.
    Translation translate() {
        Translation written;
        try {
            written = translateAsWritten(scenario, machine, diagnostics, control);
        } catch (const InputError& refusal) {
            return compileWhatWasRefused(refusal);
        }
        if (written.outline.snippet || !canCompile())
            return written;
        try {
            return compile();
        } catch (const InputError& failure) {
            Diagnostic note = failure.diagnostic;
            note.severity = Severity::Note;
            note.code = codes::kFrontEnd;
            note.message =
                "shown by the built-in front end, since NVRTC stops here: " + note.message;
            diagnostics.push_back(std::move(note));
            return written;
        }
    }

private:
    Translation compile() {
        Translation compiled = translateAsCompiled(scenario, machine, compilerDiagnostics, control);
        diagnostics = std::move(compilerDiagnostics);
        return compiled;
    }

    Translation compileWhatWasRefused(const InputError& refusal) {
        const bool unsupported = refusal.kind == InputError::Kind::Unsupported;
        // A slip in a snippet needs its answer at once. In a whole file it may be C++ that we
        // misread.
        const bool wholeFile = scenario.text.find("__global__") != std::string::npos;
        if (refusal.kind == InputError::Kind::Limit || (!unsupported && !wholeFile))
            throw refusal;
        if (!canCompile()) {
            if (unsupported)
                diagnostics.push_back(
                    noteOf(codes::kFrontEnd, {},
                           "NVRTC would compile this, but it was not found. Install the CUDA "
                           "Toolkit, or set CUDA_PATH to where it is"));
            throw refusal;
        }
        if (!wholeFile)
            compilerDiagnostics.push_back(
                noteOf(codes::kFrontEnd, refusal.diagnostic.range,
                       "shown as compiled by NVRTC, since the built-in front end stops here: " +
                           refusal.diagnostic.message));
        try {
            return compile();
        } catch (const InputError&) {
            if (!unsupported)
                throw refusal;
            diagnostics = std::move(compilerDiagnostics);
            throw;
        }
    }

    const Scenario& scenario;
    const Machine& machine;
    Diagnostics& diagnostics;
    const Control& control;
    /// Each front end reports the same guesses, so only one list is kept in the end.
    Diagnostics compilerDiagnostics;
};

} // namespace

Translation translate(const Scenario& scenario, Compiler asked, const Machine& machine,
                      Diagnostics& diagnostics, const Control& control) {
    if (asked == Compiler::Nvrtc || looksLikePtx(scenario.text))
        return translateAsCompiled(scenario, machine, diagnostics, control);
    if (asked == Compiler::Auto)
        return AutomaticChoice(scenario, machine, diagnostics, control).translate();
    return translateAsWritten(scenario, machine, diagnostics, control);
}

} // namespace warpscope
