// The built-in front end always reads first. It takes only a moment, tells a snippet from a kernel,
// lends its names to the compiled code, and stands in when NVRTC is missing or fails.

#include "model/simulation/front_end_choice.h"

#include "model/base/diagnostic_codes.h"
#include "model/base/threads.h"
#include "model/base/toolkit.h"
#include "model/ir/passes/compiler/optimise.h"
#include "model/launch/builtin_front_end.h"
#include "model/paste/cleaning.h"
#include "model/ptx/compiled_front_end.h"
#include "model/sass/listing_front_end.h"
#include "model/sass/syntax/listing.h"
#include "model/scenario/directive_edits.h"
#include "model/scenario/sandbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace warpscope {
namespace {

/// Code that was compiled before is found sooner than this.
constexpr std::chrono::milliseconds kPatienceWithCompiler{40};

bool staysUnstoppedFor(std::chrono::milliseconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    return !stop.stop_requested();
}

class FrontEndChoice {
public:
    FrontEndChoice(const Scenario& scenario, Compiler asked, const Machine& machine,
                   Diagnostics& diagnostics, const Control& control)
        : scenario(scenario), asked(asked), machine(machine), diagnostics(diagnostics),
          control(control), compilerDiagnostics(diagnostics) {}

    Translation translate(const WhileCompiling& whileCompiling) {
        Translation written;
        try {
            written = translateAsWritten(scenario, machine, diagnostics, control);
        } catch (const InputError& refusal) {
            if (asked == Compiler::Optimised)
                throw;
            return isNvidias(asked) ? compile(nullptr) : compileWhatWasRefused(refusal);
        }
        if (written.outline.snippet && !isNvidias(asked))
            return written;
        const passes::DeadCode dead = deadCodeOf(written);
        if (dead.everything && asked == Compiler::Auto) {
            warnThatNothingIsLeft(written);
            return written;
        }
        if (asked == Compiler::Auto && (!dead.loads.empty() || !dead.arrays.empty()) &&
            paste::cleaned(scenario.text).hasOmissions) {
            diagnostics.push_back(noteOf(codes::kFrontEnd, {},
                                         "The accesses are shown as written, since the compiler "
                                         "would remove those that only the omitted lines use."));
            return written;
        }
        Translation result = compileOrOptimise({std::move(written), diagnostics}, whileCompiling);
        if (result.outline.compiler != Compiler::Builtin)
            noteDeadCode(dead);
        return result;
    }

private:
    /// A snippet's loads are meant to be seen, and stay.
    passes::DeadCode deadCodeOf(const Translation& written) const {
        if (written.outline.snippet)
            return {.everything = false};
        try {
            return passes::deadCodeIn(written.program, control);
        } catch (const InputError&) {
            return {.everything = false}; // It is too tangled to tell, but may still run.
        }
    }

    void warnThatNothingIsLeft(const Translation& written) {
        const auto accesses = [](const ir::Launch& launch) {
            return !launch.kernel->sites.empty();
        };
        if (std::ranges::any_of(written.program.launches, accesses))
            diagnostics.push_back(warningOf(
                codes::kRemovedAccess, {},
                "The kernel stores nothing in global memory, so the compiler would remove its "
                "accesses. They are shown as written. Store a result to see what a GPU does."));
    }

    void noteDeadCode(const passes::DeadCode& dead) {
        for (const ArrayInfo& array : dead.arrays)
            addDiagnostic(
                diagnostics,
                noteOf(
                    codes::kRemovedAccess, array.declaration,
                    fmt::format("Nothing uses what is stored in '{}', so the compiler removes it.",
                                array.name)));
        for (const Site& load : dead.loads)
            addDiagnostic(diagnostics,
                          noteOf(codes::kRemovedAccess, load.range,
                                 fmt::format("Nothing uses the value of {}, so the compiler "
                                             "removes the load.",
                                             load.text)));
    }

    /// Null where there is no thread to be had, as in a browser. The run needs no draft.
    static std::unique_ptr<DeepThread> startDraft(const WhileCompiling& whileCompiling) {
        try {
            return std::make_unique<DeepThread>([&](const std::stop_token& compiled) {
                if (staysUnstoppedFor(kPatienceWithCompiler, compiled))
                    whileCompiling(compiled);
            });
        } catch (const std::system_error&) {
            return nullptr;
        }
    }

    Translation compileOrOptimise(ptx::WrittenForm written, const WhileCompiling& whileCompiling) {
        if (asked == Compiler::Optimised || (asked == Compiler::Auto && !canCompile(scenario)))
            return optimise(std::move(written.translation));
        try {
            const std::unique_ptr<DeepThread> meanwhile =
                whileCompiling && !written.translation.outline.snippet ? startDraft(whileCompiling)
                                                                       : nullptr;
            return compile(&written);
        } catch (const InputError& failure) {
            if (isNvidias(asked))
                throw;
            diagnostics = std::move(written.diagnostics);
            noteFallback("NVRTC failed, so the compiler's work is imitated", failure);
            return optimise(std::move(written.translation));
        }
    }

    Translation optimise(Translation translation) {
        try {
            translation.program =
                passes::optimised(translation.program, machine.gpu->computeCapability, control);
            translation.outline.compiler = Compiler::Optimised;
        } catch (const InputError& failure) {
            noteFallback("The accesses are shown as written", failure);
        }
        return translation;
    }

    void noteFallback(std::string_view consequence, const InputError& failure) {
        Diagnostic note = failure.diagnostic;
        note.severity = Severity::Note;
        note.code = codes::kFrontEnd;
        note.message = fmt::format("{}: {}", consequence, note.message);
        diagnostics.push_back(std::move(note));
    }

    /// Each front end reports the same guesses, so the compiler's list replaces the other.
    Translation compile(const ptx::WrittenForm* written) {
        diagnostics = compilerDiagnostics;
        return translateAsCompiled(scenario, machine, diagnostics, control, written);
    }

    Translation compileWhatWasRefused(const InputError& refusal) {
        const bool unsupported = refusal.kind == InputError::Kind::Unsupported;
        // A slip in a snippet needs its answer at once. In a whole file it may be C++ that we
        // misread.
        const bool wholeFile = mayBeWholeFile(scenario.text);
        // A library's headers may pass our limits, or be beyond our reader in any other way.
        const bool inHeaders = !refusal.diagnostic.file.empty() ||
                               (refusal.kind == InputError::Kind::Limit &&
                                scenario.text.find("#include") != std::string::npos);
        if ((refusal.kind == InputError::Kind::Limit && !inHeaders) || (!unsupported && !wholeFile))
            throw InputError(refusal);
        if (!canCompile(scenario)) {
            if (unsupported && scenario.toolkit)
                diagnostics.push_back(
                    noteOf(codes::kFrontEnd, {}, scenario.toolkit->howToGet(Toolkit::Tool::Nvrtc)));
            throw InputError(refusal);
        }
        if (!wholeFile)
            compilerDiagnostics.push_back(
                noteOf(codes::kFrontEnd, refusal.diagnostic.range,
                       "shown as compiled by NVRTC, since the built-in front end stops here: " +
                           refusal.diagnostic.message));
        Diagnostics ofRefusal = diagnostics;
        try {
            return compile(nullptr);
        } catch (const InputError&) {
            if (unsupported || inHeaders)
                throw;
            diagnostics = std::move(ofRefusal);
            throw InputError(refusal);
        }
    }

    const Scenario& scenario;
    Compiler asked;
    const Machine& machine;
    Diagnostics& diagnostics;
    const Control& control;
    Diagnostics compilerDiagnostics; ///< What the compiler's list starts with.
};

} // namespace

Translation translate(const Scenario& scenario, Compiler asked, const Machine& machine,
                      Diagnostics& diagnostics, const Control& control,
                      const WhileCompiling& whileCompiling) {
    if (sass::looksLikeListing(scenario.text))
        return sass::translateListing(scenario, machine, diagnostics, control);
    if (looksLikePtx(scenario.text))
        return translateAsCompiled(scenario, machine, diagnostics, control);
    if (asked == Compiler::Builtin)
        return translateAsWritten(scenario, machine, diagnostics, control);
    return FrontEndChoice(scenario, asked, machine, diagnostics, control).translate(whileCompiling);
}

std::string withFrontEndOfExport(const Scenario& exported) {
    try {
        const Preamble preamble = readPreamble(exported);
        Diagnostics ignored;
        if (preamble.settings.compiler.value_or(Compiler::Auto) != Compiler::Auto ||
            preamble.trace || sass::looksLikeListing(exported.text))
            return exported.text;
        if (looksLikePtx(exported.text))
            return withDirective(exported.text, "compiler", nameOf(Compiler::Nvrtc));
        if (translateAsWritten(exported, machineFor(exported, preamble.settings, ignored), ignored,
                               {})
                .outline.snippet)
            return exported.text;
    } catch (const InputError&) {
        return exported.text; // It went to NVRTC then, as it does now.
    }
    return withDirective(exported.text, "compiler", nameOf(Compiler::Builtin));
}

} // namespace warpscope
