// A trial is one assumption with one other value. Each trial translates the scenario again and
// probes the start of two blocks, which gives the cost of each access without any cache. The same
// probe of the assumed values is the baseline. An assumption decides if one of its trials moves the
// cost of an access by a tenth or more.

#include "model/whatif/assumption_trials.h"

#include "model/executor/memory_image.h"
#include "model/ir/evaluate.h"
#include "model/scenario/sandbox.h"
#include "model/simulation/front_end_choice.h"
#include "model/whatif/cost_probe.h"
#include "model/whatif/parallel.h"
#include "model/whatif/sweep.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpscope {
namespace {

/// Smaller changes are ignored, since a partly filled last warp alone can cause them.
constexpr double kLeastCostChange = 1.1;
constexpr std::size_t kMostTrials = 96;
/// With more headers than this, translating again for each trial would take too long.
constexpr std::uint64_t kMostBytesToTranslateAgain = 256 << 10;

/// Contents that real data could have, from the best case for an index to the worst.
struct TrialContents {
    const char* name;
    std::int64_t (*integerAt)(std::uint64_t index);
    double (*realAt)(std::uint64_t index);
};

constexpr std::array kTrialContents{
    TrialContents{"values that rise by one",
                  [](std::uint64_t index) { return static_cast<std::int64_t>(index); },
                  [](std::uint64_t index) { return static_cast<double>(index); }},
    TrialContents{"scattered values",
                  [](std::uint64_t index) {
                      return static_cast<std::int64_t>(ir::mixBits(index + 1) % 1024);
                  },
                  [](std::uint64_t index) {
                      return static_cast<double>(ir::mixBits(index + 1) % 2048) / 512 - 2;
                  }},
    TrialContents{"ones", [](std::uint64_t) { return std::int64_t{1}; },
                  [](std::uint64_t) { return 1.0; }}};

void refill(ir::Array& array, const TrialContents& contents) {
    array.fill = [type = array.elementType, contents](std::uint64_t offsetBytes,
                                                      std::span<std::byte> bytes) {
        const auto width = static_cast<std::size_t>(ir::bytesOf(type));
        for (std::size_t at = 0; at + width <= bytes.size(); at += width) {
            const std::uint64_t index = (offsetBytes + at) / width;
            const std::uint64_t bits = ir::isFloat(type)
                                           ? ir::floatBits(type, contents.realAt(index))
                                           : static_cast<std::uint64_t>(contents.integerAt(index));
            for (std::size_t byte = 0; byte < width; ++byte)
                bytes[at + byte] = static_cast<std::byte>(bits >> 8 * byte);
        }
    };
}

struct Trial {
    Assumption* assumption = nullptr;
    std::string alternative;
    const TrialContents* contents = nullptr;
    std::optional<CostProbe> probe; ///< Empty if the program does not run with that value.
};

std::vector<Trial> trialsOf(std::vector<Assumption>& assumptions) {
    std::vector<Trial> trials;
    for (Assumption& assumption : assumptions) {
        if (assumption.kind != Assumption::Kind::Contents) {
            for (const std::string& alternative : assumption.alternatives)
                trials.push_back({&assumption, alternative});
            continue;
        }
        for (const TrialContents& contents : kTrialContents)
            trials.push_back({&assumption, contents.name, &contents});
    }
    trials.resize(std::min(trials.size(), kMostTrials));
    return trials;
}

Scenario scenarioOf(Scenario scenario, const Trial& trial) {
    const Assumption& assumption = *trial.assumption;
    if (assumption.kind == Assumption::Kind::Value) {
        scenario.overrides.defines[assumption.name] = trial.alternative;
    } else if (assumption.kind == Assumption::Kind::Texture) {
        scenario.text += "\n//@ texture " + trial.alternative; // At the end, so no line moves.
    } else if (assumption.kind != Assumption::Kind::Contents) {
        std::string shape = trial.alternative;
        std::ranges::replace(shape, ',', 'x');
        return scenarioAt(std::move(scenario),
                          {{assumption.kind == Assumption::Kind::Block ? "block" : "grid"}},
                          {shape});
    }
    return scenario;
}

/// Whether another value changes the code itself, as that of a template's argument does.
bool needsTranslation(const Assumption& assumption) {
    return assumption.kind == Assumption::Kind::Texture ||
           (assumption.kind == Assumption::Kind::Value && assumption.arguments.empty());
}

void applyInPlace(const Trial& trial, ir::Program& program) {
    const Assumption& assumption = *trial.assumption;
    if (assumption.kind == Assumption::Kind::Block || assumption.kind == Assumption::Kind::Grid) {
        const Overrides shaped = scenarioOf({}, trial).overrides;
        for (ir::Launch& launch : program.launches) {
            launch.grid = shaped.grid.value_or(launch.grid);
            launch.block = shaped.block.value_or(launch.block);
        }
    }
    for (const auto& [launch, index] : assumption.arguments)
        program.launches[launch].arguments[index] =
            ir::Operand::constant(std::atoll(trial.alternative.c_str()));
}

bool isSlowToTranslate(const Scenario& scenario) {
    std::map<std::filesystem::path, std::uint64_t> sizes;
    for (const FileRead& read :
         scenario.filesRead ? scenario.filesRead->reads() : std::vector<FileRead>())
        sizes[read.file.path] = read.file.storedBytes;
    return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0},
                           [](std::uint64_t sum, const auto& file) { return sum + file.second; }) >
           kMostBytesToTranslateAgain;
}

/// Runs trials with one front end, so that their accesses can be compared.
class Prober {
public:
    /// With `translated`, trials change that program and translate nothing.
    Prober(const Run& run, Compiler compiler, const ir::Program* translated = nullptr)
        : run_(run), compiler_(compiler), translated_(translated) {}

    std::optional<CostProbe> probe(const Trial* trial, const Control& control) const {
        try {
            ir::Program program =
                translated_ != nullptr ? *translated_ : translateFor(trial, control);
            if (translated_ != nullptr && trial != nullptr)
                applyInPlace(*trial, program);
            for (ir::Array& array : program.arrays) {
                if (trial != nullptr && trial->contents != nullptr &&
                    array.info.name == trial->assumption->name)
                    refill(array, *trial->contents);
            }
            return probeCosts(std::move(program), run_.machine, control);
        } catch (const InputError&) {
            return std::nullopt;
        }
    }

private:
    ir::Program translateFor(const Trial* trial, const Control& control) const {
        const Scenario scenario =
            trial != nullptr ? scenarioOf(run_.scenario, *trial) : run_.scenario;
        Diagnostics unheard;
        return translate(scenario, compiler_, run_.machine, unheard, control).program;
    }

    const Run& run_;
    Compiler compiler_;
    const ir::Program* translated_;
};

/// An access that a finished probe never made costs nothing, which is as good as ideal.
std::optional<double> costIn(const CostProbe& probe, const AccessKey& key) {
    const auto found = probe.accesses.find(key);
    if (found != probe.accesses.end())
        return found->second.cost();
    return probe.cutShort ? std::nullopt : std::optional(1.0);
}

double changeBetween(double cost, double otherCost) {
    return std::max(cost, otherCost) / std::min(cost, otherCost);
}

/// The report's sites for a probed access. The compiler's may lie elsewhere on the line.
std::vector<std::size_t> sitesFor(const Report& report, const AccessKey& key) {
    std::vector<std::size_t> onTheLine;
    const std::vector<SiteReport>& sites = report.launches[key.launch].sites;
    for (std::size_t index = 0; index < sites.size(); ++index) {
        const Site& site = sites[index].site;
        AccessKey reported = keyOf(key.launch, site, report.arrays[site.array].name);
        if (reported == key)
            return {index};
        reported.column = key.column;
        if (reported == key)
            onTheLine.push_back(index);
    }
    return onTheLine;
}

void recordEffect(const Report& report, const Trial& trial, const AccessKey& key, double cost) {
    std::vector<Assumption::Effect>& effects = trial.assumption->effects;
    for (const std::size_t site : sitesFor(report, key)) {
        const Assumption::Effect effect{key.launch, site, trial.alternative, cost};
        const double reported = report.launches[key.launch].sites[site].tally.cost();
        const auto earlier = std::ranges::find_if(effects, [&](const Assumption::Effect& each) {
            return each.launch == key.launch && each.site == site;
        });
        if (earlier == effects.end())
            effects.push_back(effect);
        else if (changeBetween(cost, reported) > changeBetween(earlier->cost, reported))
            *earlier = effect;
    }
}

void judgeTrial(const Report& report, const CostProbe& asAssumed, const Trial& trial) {
    std::map<AccessKey, Tally> either = asAssumed.accesses;
    either.insert(trial.probe->accesses.begin(), trial.probe->accesses.end());
    for (const auto& [key, tally] : either) {
        const std::optional<double> before = costIn(asAssumed, key);
        const std::optional<double> after = costIn(*trial.probe, key);
        if (!before || !after || changeBetween(*before, *after) < kLeastCostChange)
            continue;
        trial.assumption->decides = true;
        if (key.launch < report.launches.size() && trial.probe->accesses.contains(key))
            recordEffect(report, trial, key, *after);
    }
}

void weighAssumptions(Run& run, const RunOptions& options) {
    std::vector<Trial> trials = trialsOf(run.outline.assumptions);
    if (trials.empty())
        return;
    // Our imitation of the compiler is preferred, since NVRTC would take its time over each value.
    const Compiler quickest =
        isNvidias(run.outline.compiler) ? Compiler::Optimised : run.outline.compiler;
    const ir::Program* translated =
        isNvidias(run.outline.compiler) && isSlowToTranslate(run.scenario) ? run.program.get()
                                                                           : nullptr;
    std::optional<CostProbe> asAssumed;
    if (translated == nullptr) {
        asAssumed = Prober(run, quickest).probe(nullptr, options.control);
    } else {
        // One that cannot be tried may decide, for all that we can tell.
        for (const Trial& trial : trials)
            trial.assumption->decides = needsTranslation(*trial.assumption);
        std::erase_if(trials, [](const Trial& trial) { return trial.assumption->decides; });
    }
    const Prober prober(run, asAssumed ? quickest : run.outline.compiler, translated);
    if (!asAssumed)
        asAssumed = prober.probe(nullptr, options.control);
    if (!asAssumed)
        return;
    RunOptions quietly = options;
    quietly.control.onProgress = nullptr;
    forEachInParallel(trials.size(), quietly, [&](std::size_t index, const RunOptions& each) {
        trials[index].probe = prober.probe(&trials[index], each.control);
    });
    for (const Trial& trial : trials) {
        if (trial.probe)
            judgeTrial(run.report, *asAssumed, trial);
    }
}

} // namespace

Run simulateAndWeigh(const Scenario& scenario, const RunOptions& options) {
    RunOptions keeping = options;
    keeping.keepsProgram = true;
    Run run = simulate(scenario, keeping);
    if (!run.failed())
        weighAssumptions(run, options);
    if (!options.keepsProgram)
        run.program.reset();
    return run;
}

} // namespace warpscope
