// PTX text is planned from its own kernels. CUDA C++ is first read by our own reader, which finds
// its launch in the host code, and then compiled in one of two ways: as an extract
// (nvrtc/compilation.h) or as the project that it is (project_compilation.h). Where our reader
// fails or knows too little, the compiled kernel is planned like PTX text.

#include "model/ptx/compiled_front_end.h"

#include "model/base/diagnostic_codes.h"
#include "model/cuda/preprocess/snippet.h"
#include "model/cuda/preprocess/texture_references.h"
#include "model/launch/assume/guesser.h"
#include "model/launch/request/arguments.h"
#include "model/paste/cleaning.h"
#include "model/ptx/kernel_slots.h"
#include "model/ptx/kernel_translation.h"
#include "model/ptx/machine_code.h"
#include "model/ptx/nvrtc/compilation.h"
#include "model/ptx/nvrtc/stand_ins.h"
#include "model/ptx/project_compilation.h"
#include "model/ptx/signatures.h"
#include "model/ptx/written_sites.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::ptx {
namespace {

/// Builds the program from a plan and a module, whichever way they were got.
class ProgramBuilder {
public:
    ProgramBuilder(source::SourceUnit& unit, const Machine& machine, const Module& module,
                   source::LaunchPlan& plan, const SourceMap& sources,
                   std::optional<int> sourceFile)
        : unit(unit), sources(sources), program{std::move(plan.arrays)},
          guesser(unit, program.arrays, std::move(plan.variables)),
          arrays(module, program.arrays), job{module,           *machine.gpu, arrays,
                                              unit.diagnostics, unit.control, sourceFile} {}

    void useMachineCode(const CompileResult& compiled, bool severalLaunches) {
        if (auto found = MachineCode::of(unit, compiled, job, program.arrays, severalLaunches))
            machineCode.emplace(std::move(*found));
    }

    void add(source::PlannedLaunch planned, const Function& function,
             std::optional<AssemblerReport> report = {}, const ParameterNames& names = {}) {
        ir::Launch& launch = planned.launch;
        KernelRequest request{function, planned.kernel.name};
        request.dynamicSharedBytes = planned.sharedBytesKnown ? launch.dynamicSharedBytes : 0;
        request.report = report;
        request.machineCode = machineCode ? &*machineCode : nullptr;
        bindArguments(planned, request, names);
        auto& kernel = kernels[{&function, request.dynamicSharedBytes}];
        if (!kernel.fromPtx)
            kernel = translateKernel(job, request, unit, sources);
        launch.kernel = kernel.fromPtx;
        symbols.push_back(function.name);
        for (std::size_t i = 0; i < planned.kernel.scalars.size(); ++i) {
            const source::ParameterSlot& slot = planned.kernel.scalars[i];
            if (!ir::isFloat(slot.type) && !request.scalars[i].pointer)
                integerArguments[source::inputNameOf(slot.name)].emplace_back(
                    program.launches.size(), i);
        }
        guesser.complete(planned);
        if (kernel.fromMachineCode) {
            launch.kernel = kernel.fromMachineCode;
            compiler = Compiler::Sass;
        }
        program.launches.push_back(std::move(launch));
    }

    Translation finish(std::string ptx) {
        Translation translation = source::finishTranslation(unit, std::move(program));
        translation.outline.compiler = compiler;
        for (Assumption& assumption : translation.outline.assumptions)
            assumption.arguments = integerArguments[assumption.name];
        translation.outline.ptx = std::move(ptx);
        translation.outline.ptxSymbols = std::move(symbols);
        return translation;
    }

private:
    /// The plan knows nothing of a parameter whose type is beyond the built-in language. What the
    /// PTX reads of it becomes a buffer or an input.
    void bindArguments(source::PlannedLaunch& planned, KernelRequest& request,
                       const ParameterNames& names) {
        const source::KernelSignature signature = planned.kernel;
        ir::Launch& launch = planned.launch;
        for (std::size_t i = 0; i < signature.scalars.size(); ++i) {
            const source::ParameterSlot& slot = signature.scalars[i];
            if (static_cast<std::size_t>(slot.parameter) >= request.function.parameters.size())
                throw InputError("the compiled kernel lacks this parameter", slot.range);
            request.scalars.push_back({static_cast<std::size_t>(slot.parameter), slot.offsetBytes,
                                       slot.type,
                                       launch.arguments[i].kind == ir::Operand::Kind::Pointer,
                                       job.sourceFile && !unit.tokens.empty()});
            request.scalarNames.push_back(slot.name);
        }
        for (source::ParameterSlot& slot :
             signatureOf(job.module, request.function, names, unit).scalars) {
            if (std::ranges::count(signature.scalars, slot.parameter,
                                   &source::ParameterSlot::parameter) != 0)
                continue;
            const bool pointer = slot.pointee.has_value();
            request.scalars.push_back(
                {static_cast<std::size_t>(slot.parameter), slot.offsetBytes, slot.type, pointer});
            request.scalarNames.push_back(slot.name);
            const std::optional<std::int64_t> size = tensorSizeFor(planned, slot, names);
            if (!pointer && !size)
                planned.gaps.arguments.push_back(launch.arguments.size());
            launch.arguments.push_back(pointer ? arrays.newBuffer(slot.name)
                                               : ir::Operand::constant(size.value_or(0)));
            planned.kernel.scalars.push_back(
                {slot.name, slot.parameter, slot.offsetBytes, slot.type});
        }
    }

    /// What host code shows of an accessor's size, unless the user gives that size itself.
    std::optional<std::int64_t> tensorSizeFor(const source::PlannedLaunch& planned,
                                              const source::ParameterSlot& slot,
                                              const ParameterNames& names) const {
        const auto parameter = static_cast<std::size_t>(slot.parameter);
        if (parameter >= std::min(planned.tensorSizes.size(), names.size()) ||
            unit.inputs.given().contains(slot.name))
            return std::nullopt;
        for (const auto& [axis, size] : planned.tensorSizes[parameter])
            if (slot.name == accessorSizeName(names[parameter].name, axis))
                return size;
        return std::nullopt;
    }

    source::SourceUnit& unit;
    const SourceMap& sources;
    ir::Program program;
    assume::Guesser guesser;
    Arrays arrays;
    Job job;
    std::vector<std::string> symbols;
    std::map<std::string, decltype(Assumption::arguments)> integerArguments; ///< By name.
    std::map<std::pair<const Function*, std::uint64_t>, TranslatedKernel> kernels;
    std::optional<MachineCode> machineCode;
    Compiler compiler = Compiler::Nvrtc;
};

Translation translatePtx(source::SourceUnit& unit, const Machine& machine) {
    unit.gpu = machine.gpu.get();
    const Module module = readModule(unit.scenario.text, unit.control);
    const Signatures signatures = signaturesOf(module, unit);
    source::LaunchPlan plan = source::planLaunches(unit, signatures.kernels);
    const SourceMap sources(module, unit.scenario, unit.diagnostics);
    ProgramBuilder builder(unit, machine, module, plan, sources, std::nullopt);
    std::set<std::string> symbols;
    for (const source::PlannedLaunch& launch : plan.launches)
        symbols.insert(signatures.functions.at(launch.kernel.name)->name);
    const CompileResult assembled = assembleText(unit, machine, {symbols.begin(), symbols.end()});
    builder.useMachineCode(assembled, plan.launches.size() > 1);
    for (const source::PlannedLaunch& launch : plan.launches) {
        const Function& function = *signatures.functions.at(launch.kernel.name);
        builder.add(launch, function, reportInLog(assembled.log, function.name));
    }
    Translation translation = builder.finish(unit.scenario.text);
    joinAlikeSites(translation.program);
    for (const source::KernelSignature& kernel : signatures.kernels)
        translation.outline.kernels.push_back(kernel.name);
    return translation;
}

/// Texture references and a snippet's undeclared arrays were given a size only to compile.
std::set<std::string> arraysWithoutSize(const source::SourceUnit& unit) {
    std::set<std::string> names;
    for (const source::Item& item : unit.items)
        if (source::textureReferencesIn(item))
            names.insert(item.valueNames.begin(), item.valueNames.end());
    if (!unit.snippet)
        return names;
    for (const auto& [name, use] : source::classifyNames(unit.tokens)) {
        if (use.kind == source::NameUse::Kind::Array && !use.looksDeclared)
            names.insert(name);
    }
    return names;
}

/// `plan` has a launch for each of the compiled symbols.
Translation translateCompiled(source::SourceUnit& unit, const Machine& machine,
                              source::LaunchPlan& plan, Compilation compilation,
                              std::span<const ParameterNames> parameterNames,
                              const WrittenForm* written) {
    const Gpu& gpu = *machine.gpu;
    CompileResult& compiled = compilation.result;
    Module& module = compilation.module;
    if (compiled.target != gpu.computeCapability)
        addDiagnostic(
            unit.diagnostics,
            noteOf(codes::kCompileTarget, {},
                   fmt::format("compiled for sm_{}, the nearest target to {} that this NVRTC has",
                               compiled.target, gpu.arch)));
    const std::set<std::string> unsized = arraysWithoutSize(unit);
    for (Variable& variable : module.variables)
        variable.unsized = variable.unsized || unsized.contains(sourceNameOf(variable.name));
    const SourceMap sources(module, unit.scenario, compilation.files);
    ProgramBuilder builder(unit, machine, module, plan, sources, inputFileOf(module).value_or(-1));
    builder.useMachineCode(compiled, plan.launches.size() > 1);
    for (std::size_t i = 0; i < plan.launches.size(); ++i) {
        const Function* function = module.findFunction(compiled.symbols[i]);
        if (!function || !function->defined)
            throw InputError(fmt::format("NVRTC made no code for {}", plan.launches[i].kernel.name),
                             plan.launches[i].launch.range);
        std::optional<AssemblerReport> report = reportInLog(compiled.log, compiled.symbols[i]);
        // Each target has its own instructions, and so its own need of registers.
        if (report && compiled.target != gpu.computeCapability)
            report->registers = 0;
        builder.add(plan.launches[i], *function, report,
                    i < parameterNames.size() ? parameterNames[i] : ParameterNames());
    }
    Translation translation = builder.finish(std::move(compiled.ptx));
    if (written != nullptr && !unit.snippet)
        describeArraysAsWritten(translation, *written, unit.diagnostics);
    if (written != nullptr)
        nameSitesAsWritten(translation.program, written->translation.program);
    joinAlikeSites(translation.program);
    for (ir::Array& array : translation.program.arrays) {
        if (!unit.snippet || array.info.space == Space::Global ||
            !unsized.contains(array.info.name))
            continue;
        array.info.assumed = true;
        array.info.bytes = 0;
        array.size = ir::Array::Size::AsReached;
    }
    return translation;
}

/// Plans from the compiled kernels alone. `unit` has read only the directives.
Translation translateWithoutPlan(source::SourceUnit& unit, const Machine& machine,
                                 ProjectCompilation made) {
    unit.gpu = machine.gpu.get();
    unit.diagnostics.insert(unit.diagnostics.end(), made.notes.begin(), made.notes.end());
    std::vector<std::string>& symbols = made.compilation.result.symbols;
    std::vector<source::KernelSignature> signatures;
    std::map<std::string, std::string> symbolsByName;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        const Function* kernel = made.compilation.module.findFunction(symbols[i]);
        if (kernel == nullptr)
            throw InputError(fmt::format("the compiler made no code for {}", made.names[i]));
        signatures.push_back(
            signatureOf(made.compilation.module, *kernel, made.parameterNames[i], unit));
        signatures.back().name = made.names[i];
        for (source::ParameterSlot& slot : signatures.back().scalars)
            slot.range = {};
        symbolsByName[made.names[i]] = symbols[i];
    }
    source::LaunchPlan plan = source::planLaunches(unit, signatures);
    unit.files = made.compilation.files;
    if (made.hostLaunch)
        adoptHostLaunch(*made.hostLaunch, plan.launches.at(0), unit);
    symbols.clear();
    for (const source::PlannedLaunch& launch : plan.launches)
        symbols.push_back(symbolsByName.at(launch.kernel.name));
    Translation translation =
        translateCompiled(unit, machine, plan, std::move(made.compilation), {}, nullptr);
    translation.outline.kernels = std::move(made.kernels);
    return translation;
}

class CudaTranslation {
public:
    CudaTranslation(source::SourceUnit& unit, const Machine& machine, const WrittenForm* written)
        : unit(unit), machine(machine), written(written),
          toolkit(*unit.scenario.toolkit), target{machine.gpu->computeCapability,
                                                  machine.targetSuffix,
                                                  machine.registers.value_or(0)},
          earlierDiagnostics(unit.diagnostics) {}

    Translation translate() {
        makePlan();
        const bool extractFirst = plan && (unit.snippet || written != nullptr);
        if (extractFirst && tryExtract())
            return translateExtract();
        if (std::optional<ProjectCompilation> made =
                plan && unit.snippet ? std::nullopt : tryProject())
            return translateProject(std::move(*made));
        if (plan && !extractFirst && tryExtract())
            return translateExtract();
        for (Diagnostic& error : failure->further)
            addDiagnostic(unit.diagnostics, std::move(error));
        throw InputError(*failure);
    }

private:
    /// Our own reader must not be what stops a file that the compiler accepts.
    void makePlan() {
        try {
            unit.toolkitVersion = toolkit.version().value_or(unit.toolkitVersion);
            unit.readCode(machine);
            plan = source::planLaunches(unit);
            withdrawNotesOnSuppliedHeaders(unit, toolkit);
        } catch (const InputError& refusal) {
            const std::string_view code = refusal.diagnostic.code;
            if (!mayBeWholeFile(unit.scenario.text) || code == codes::kOutsideFolder ||
                code == codes::kMissingFile || code == codes::kUndecodableText)
                throw;
            unit.diagnostics = earlierDiagnostics;
        }
    }

    /// The project's errors are the truer ones, since nothing was cut out by names.
    bool tryExtract() {
        try {
            extract = compileExtract(unit, *plan, target, toolkit);
        } catch (const CompileError& error) {
            if (!failure || error.kind == InputError::Kind::Limit)
                failure = error;
        }
        return extract.has_value();
    }

    Translation translateExtract() {
        if (needsNvcc(unit, *extract)) {
            if (std::optional<ProjectCompilation> made =
                    compileWithNvcc(unit, *plan, target, toolkit))
                return translateProject(std::move(*made));
        }
        return translateCompiled(unit, machine, *plan, std::move(*extract), {}, written);
    }

    std::optional<ProjectCompilation> tryProject() {
        if (failure && failure->kind == InputError::Kind::Limit)
            return std::nullopt;
        try {
            return compileProject(unit, plan ? &*plan : nullptr, target, toolkit);
        } catch (const CompileError& error) {
            failure = error;
            return std::nullopt;
        }
    }

    Translation translateProject(ProjectCompilation made) {
        if (made.followsPlan) {
            // What our preprocessor says of a library's target does not hold for the compiler's.
            std::erase_if(unit.diagnostics, [](const Diagnostic& note) {
                return note.code == codes::kCompileTarget && !note.file.empty();
            });
            unit.diagnostics.insert(unit.diagnostics.end(), made.notes.begin(), made.notes.end());
            return translateCompiled(unit, machine, *plan, std::move(made.compilation),
                                     made.parameterNames, written);
        }
        source::SourceUnit directivesOnly(unit.scenario, unit.diagnostics, unit.control);
        unit.diagnostics = earlierDiagnostics;
        return translateWithoutPlan(directivesOnly, machine, std::move(made));
    }

    source::SourceUnit& unit;
    const Machine& machine;
    const WrittenForm* written;
    const Toolkit& toolkit;
    CodeTarget target;
    Diagnostics earlierDiagnostics;
    std::optional<source::LaunchPlan> plan;
    std::optional<Compilation> extract;
    std::optional<CompileError> failure;
};

} // namespace
} // namespace warpscope::ptx

namespace warpscope {

bool looksLikePtx(std::string_view text) {
    return paste::isPtx(text);
}

bool mayBeWholeFile(std::string_view text) {
    return source::containsAnyOf(text, {"__global__", "<<<", " main(", " main ("});
}

bool canCompile(const Scenario& scenario) {
    return scenario.toolkit && scenario.toolkit->has(Toolkit::Tool::Nvrtc);
}

Translation translateAsCompiled(const Scenario& scenario, const Machine& machine,
                                Diagnostics& diagnostics, const Control& control,
                                const ptx::WrittenForm* written) {
    source::SourceUnit unit(scenario, diagnostics, control);
    if (looksLikePtx(scenario.text))
        return ptx::translatePtx(unit, machine);
    if (!canCompile(scenario))
        throw InputError(scenario.toolkit ? scenario.toolkit->howToGet(Toolkit::Tool::Nvrtc)
                                          : "NVIDIA's compiler cannot run here");
    return ptx::CudaTranslation(unit, machine, written).translate();
}

} // namespace warpscope
