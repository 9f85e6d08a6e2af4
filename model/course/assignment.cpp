#include "model/course/assignment.h"

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/real_from_chars.h"
#include "model/base/stable_hash.h"
#include "model/base/wording.h"
#include "model/course/global_races.h"
#include "model/course/setting.h"
#include "model/executor/memory_image.h"
#include "model/scenario/directive_edits.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <cstring>

namespace warpscope {
namespace {

using course::Buffer;
using course::Bytes;

/// A launch of a submission may run this many times the warp instructions of the assignment's
/// longest, and this many more. Unlike a time, that is the same on every machine.
constexpr std::uint64_t kInstructionsFactor = 5;
constexpr std::uint64_t kSpareInstructions = 4'000'000;
/// An assignment must stay small, since every value is computed and compared for each submission.
constexpr std::uint64_t kMaxReferenceInstructions = 500'000'000;
constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{256} << 20;

bool holdsValues(const ArrayInfo& array) {
    return array.space == Space::Global || array.space == Space::Constant;
}

/// What a compiler would refuse, though the front end guesses its way past it.
std::optional<Diagnostic> refusalIn(const Run& run) {
    if (std::optional<Diagnostic> error = firstErrorIn(run.diagnostics))
        return error;
    for (Diagnostic guess : run.diagnostics) {
        if (guess.code == codes::kCleanedPaste)
            return InputError("A compiler would refuse this. " + guess.message).diagnostic;
        if (!source::isOneOf(guess.code, {codes::kAssumedValue, codes::kAssumedArray,
                                          codes::kAssumedType, codes::kAssumedHelper}))
            continue;
        guess.severity = Severity::Error;
        guess.message = "Something is not declared, and marks cannot rest on a guess. " +
                        guess.message.substr(0, guess.message.find(". "));
        guess.inWindow.clear();
        return guess;
    }
    return std::nullopt;
}

std::optional<Diagnostic> faultIn(const Run& run) {
    for (const Diagnostic& each : run.diagnostics)
        if (source::isOneOf(each.code,
                            {codes::kOutOfBounds, codes::kSharedRace, codes::kUnwrittenRead,
                             codes::kSkippedBarrier, codes::kSplitBarrier, codes::kBadCopy}))
            return each;
    return std::nullopt;
}

[[noreturn]] void failWith(const Diagnostic& diagnostic, const std::string& preface = {}) {
    InputError error(preface + diagnostic.message);
    error.diagnostic = diagnostic;
    error.diagnostic.severity = Severity::Error;
    error.diagnostic.message = error.what();
    throw InputError(error);
}

/// The buffers that the `//@ scratch` or `//@ keep` lines name.
std::set<std::string> buffersNamedBy(std::string_view kind,
                                     const std::vector<source::Directive>& directives,
                                     const std::vector<Buffer>& buffers) {
    std::set<std::string> names;
    for (const source::Directive& directive : directives) {
        for (const source::Token& token :
             directive.name == kind ? directive.tokens() : source::Tokens()) {
            if (token.is(",") || token.kind == source::TokenKind::End)
                continue;
            if (std::ranges::none_of(buffers,
                                     [&](const Buffer& each) { return token.is(each.info.name); }))
                throw InputError("There is no buffer " + source::inQuotes(token.text) + ".",
                                 token.range);
            names.insert(token.text);
        }
    }
    return names;
}

std::optional<double> toleranceIn(const std::vector<source::Directive>& directives) {
    std::optional<double> tolerance;
    for (const source::Directive& directive : directives) {
        if (directive.name != "tolerance")
            continue;
        const char* end = directive.argument.data() + directive.argument.size();
        double share = -1;
        if (realFromChars(directive.argument.data(), end, share).ptr != end || !(share >= 0) ||
            share >= 1)
            throw InputError("A tolerance line reads '//@ tolerance 1e-3', with a share under 1.",
                             directive.range);
        tolerance = share;
    }
    return tolerance;
}

Bytes bytesIn(ir::MemoryImage& image, std::size_t array) {
    constexpr std::uint64_t kPage = ir::MemoryImage::kPageBytes;
    Bytes bytes(image.infoOf(array).bytes);
    ir::MemoryImage::View view(image);
    for (std::uint64_t offset = 0; offset < bytes.size(); offset += kPage)
        std::memcpy(&bytes[offset],
                    view.forReading(ir::pointerTo(static_cast<ir::ArrayId>(array)) + offset),
                    std::min(kPage, bytes.size() - offset));
    return bytes;
}

/// A `__device__` variable comes after the buffer that fills it, and holds the results then.
std::optional<std::size_t> lastGlobalNamed(const std::string& name,
                                           const std::vector<ir::Array>& arrays) {
    for (std::size_t array = arrays.size(); array-- > 0;)
        if (arrays[array].info.name == name && arrays[array].info.space == Space::Global)
            return array;
    return std::nullopt;
}

} // namespace

/// What an ordinary run shows of how a kernel uses its arrays.
struct Assignment::Survey {
    ir::Program program;
    Run run;
    std::set<std::string> deciding; ///< Their values decide an address or a branch.
};

Assignment::Assignment(Scenario scenario, const std::string& seed, const RunOptions& options) {
    if (!seed.empty())
        scenario.text = withDirective(scenario.text, "seed", printable(seed));
    seed_ = directiveValue(scenario.text, "seed").value_or("");
    setting_ = std::make_unique<const course::Setting>(std::move(scenario), options.control);
    tolerance_ = toleranceIn(setting_->directives());

    const Survey found = survey(setting_->reference(), options);
    launches_ = setting_->launchesReferenceApart()
                    ? survey(setting_->starter(), options).program.launches
                    : found.program.launches;
    targets_ = readTargets(setting_->directives(), setting_->namedIntegers());
    if (targets_.empty() && !setting_->hasReference())
        throw InputError("this is no assignment: it has no '//@ expect' or '//@ reference' line");
    chooseValues(found);
    if (setting_->hasReference())
        runReference(options);
}

Assignment::~Assignment() = default;

/// A run fills a page of an array only if its values decide an address or a branch. So watching the
/// fills shows which arrays decide.
Assignment::Survey Assignment::survey(const Scenario& scenario, const RunOptions& options) {
    Survey found;
    std::mutex mutex;
    RunOptions watching{.threads = options.threads, .control = {options.control.stop}};
    watching.onTranslated = [&](Translation& translation) {
        found.program = translation.program;
        std::uint64_t bytes = 0;
        for (ir::Array& array : translation.program.arrays) {
            bytes += holdsValues(array.info) ? array.info.bytes : 0;
            if (bytes > kMaxBufferBytes)
                throw InputError("an assignment's buffers may take " + formatBytes(kMaxBufferBytes),
                                 array.info.declaration, InputError::Kind::Limit);
            if (!array.fill)
                continue;
            array.fill = [&, name = array.info.name, fill = array.fill](std::uint64_t offset,
                                                                        std::span<std::byte> page) {
                fill(offset, page);
                const std::scoped_lock lock(mutex);
                found.deciding.insert(name);
            };
        }
    };
    found.run = simulate(scenario, watching);
    if (const std::optional<Diagnostic> refusal = refusalIn(found.run))
        failWith(*refusal);
    filesRead_.addAll(*found.run.scenario.filesRead);
    for (const LaunchReport& launch : found.run.report.launches) {
        if (launch.warpInstructions > kMaxReferenceInstructions)
            throw InputError(
                fmt::format(
                    "an assignment's launch may run {} warp instructions; try a smaller problem",
                    formatCount(kMaxReferenceInstructions)),
                {}, InputError::Kind::Limit);
        maxInstructions_ = std::max(
            maxInstructions_, kInstructionsFactor * launch.warpInstructions + kSpareInstructions);
    }
    return found;
}

/// What the reference loads is seeded, and what it only stores or adds to starts as it is given.
void Assignment::chooseValues(const Survey& survey) {
    std::set<std::string> loaded;
    std::set<std::string> written;
    for (const LaunchReport& launch : survey.run.report.launches)
        for (const auto& [site, tally] : launch.sites)
            if (site.array >= 0 && holdsValues(survey.run.report.arrays[site.array]))
                (sendsData(site.op) ? written : loaded)
                    .insert(survey.run.report.arrays[site.array].name);

    std::map<std::string, std::vector<course::ElementPart>> parts = setting_->bufferParts();
    std::set<std::string> given;
    std::set<std::string> seen;
    for (const ir::Array& array : survey.program.arrays) {
        const std::string& name = array.info.name;
        const bool declared = parts.contains(name);
        if (!holdsValues(array.info) || (!declared && array.fill) || !seen.insert(name).second)
            continue;
        Buffer buffer{array.info, declared ? parts[name] : std::vector<course::ElementPart>{{}},
                      std::make_shared<Bytes>(course::initialBytesOf(array))};
        if (!declared) {
            buffer.parts[0].type = array.elementType;
            buffer.info.elementBytes = ir::bytesOf(array.elementType);
        }
        buffer.declared = declared;
        buffer.written = written.contains(name);
        buffers_.push_back(std::move(buffer));
        if (array.fill)
            given.insert(name);
    }
    const std::set<std::string> kept = buffersNamedBy("keep", setting_->directives(), buffers_);
    const std::set<std::string> scratch =
        buffersNamedBy("scratch", setting_->directives(), buffers_);
    for (Buffer& buffer : buffers_) {
        const std::string& name = buffer.info.name;
        buffer.compared = setting_->hasReference() && buffer.declared && !scratch.contains(name);
        // An accumulator that the assignment sets to zero must start at zero.
        const bool startsAsGiven =
            given.contains(name) && buffer.written &&
            std::ranges::all_of(*buffer.before, [](std::byte each) { return each == std::byte{}; });
        if (setting_->hasReference() && loaded.contains(name) && !kept.contains(name) &&
            !survey.deciding.contains(name) && !startsAsGiven)
            course::seedValues(buffer, stableHash(name + " " + lowercased(seed_)));
    }
}

void Assignment::runReference(const RunOptions& options) {
    std::vector<Bytes> results;
    std::optional<Diagnostic> fault;
    const Run run = runWithValues(setting_->reference(), options, results, fault);
    if (const std::optional<Diagnostic> error =
            run.failed() ? firstErrorIn(run.diagnostics) : fault)
        failWith(*error, "the reference is at fault, on the values that marking uses: ");
    bool changesAnything = false;
    for (std::size_t at = 0; at < buffers_.size(); ++at) {
        if (!buffers_[at].compared)
            continue;
        changesAnything = changesAnything || results[at] != *buffers_[at].before;
        buffers_[at].expected = std::move(results[at]);
    }
    if (!changesAnything)
        throw InputError("the reference leaves every buffer as it was, so an empty kernel would "
                         "pass");
}

void Assignment::impose(Translation& translation) const {
    translation.outline.hostSettings = {};
    std::vector<ir::Launch>& launches = translation.program.launches;
    if (launches.size() != launches_.size())
        throw InputError("the file changes the assignment's launches");
    for (std::size_t at = 0; at < launches.size(); ++at) {
        launches[at].grid = launches_[at].grid;
        launches[at].block = launches_[at].block;
        launches[at].cluster = launches_[at].cluster;
        launches[at].dynamicSharedBytes = launches_[at].dynamicSharedBytes;
    }
    const std::vector<ir::Array>& arrays = translation.program.arrays;
    for (const Buffer& buffer : buffers_) {
        const auto sameName = [&](const ir::Array& array) {
            return array.info.name == buffer.info.name;
        };
        const auto array = std::ranges::find_if(arrays, sameName);
        if (buffer.declared && (array == arrays.end() || array->info.bytes != buffer.info.bytes))
            throw InputError(fmt::format("the file changes a macro, a constant or a type on which "
                                         "the assignment's buffer {} depends",
                                         source::inQuotes(buffer.info.name)));
        // No host would copy the buffer into such a variable, though a buffer line does.
        for (const ir::Array& other : std::span(array, arrays.end()))
            if (buffer.declared && &other != &*array && sameName(other) &&
                holdsValues(other.info) && !setting_->declares(other.info.name))
                throw InputError(fmt::format("{} is a buffer of the assignment, so a variable "
                                             "needs another name",
                                             source::inQuotes(other.info.name)),
                                 other.info.declaration);
    }
}

void Assignment::giveValues(ir::Program& program) const {
    for (ir::Array& array : program.arrays) {
        const auto buffer = std::ranges::find_if(
            buffers_, [&](const Buffer& each) { return each.info.name == array.info.name; });
        if (holdsValues(array.info) && buffer != buffers_.end() &&
            (buffer->declared || !array.fill))
            course::startWith(array, buffer->before);
        else if (holdsValues(array.info) && !array.fill)
            course::startWith(array, std::make_shared<Bytes>());
    }
}

Run Assignment::runWithValues(const Scenario& scenario, RunOptions options,
                              std::vector<Bytes>& results, std::optional<Diagnostic>& fault) const {
    std::set<std::string> readOnly;
    for (const Buffer& buffer : buffers_)
        if (buffer.compared && !buffer.written)
            readOnly.insert(buffer.info.name);
    course::GlobalRaces races(std::move(readOnly));
    std::vector<std::optional<std::size_t>> places;
    options.computeResults = setting_->hasReference();
    options.onRequest = std::bind_front(&course::GlobalRaces::see, &races);
    options.onTranslated = [&, first = options.onTranslated](Translation& translation) {
        if (first)
            first(translation);
        giveValues(translation.program);
        for (const Buffer& buffer : buffers_)
            places.push_back(buffer.compared
                                 ? lastGlobalNamed(buffer.info.name, translation.program.arrays)
                                 : std::nullopt);
    };
    options.onResults = [&](ir::MemoryImage& image) {
        for (std::size_t at = 0; at < places.size(); ++at) {
            const std::optional<std::size_t>& place = places[at];
            results.push_back(place ? bytesIn(image, *place) : Bytes());
            results.back().resize(buffers_[at].info.bytes);
        }
    };
    Run run = simulate(scenario, options);
    fault = faultIn(run);
    if (!fault)
        fault = races.first();
    return run;
}

TargetResult Assignment::compare(const std::vector<Bytes>& results) const {
    TargetResult result{TargetResult::Kind::Results, "results", true};
    std::optional<double> widest;
    for (std::size_t at = 0; at < buffers_.size(); ++at) {
        const Buffer& buffer = buffers_[at];
        if (!buffer.compared)
            continue;
        for (const course::ElementPart& part : buffer.parts)
            if (buffer.written && ir::isFloat(part.type))
                widest = std::max(widest.value_or(0),
                                  tolerance_.value_or(course::usualTolerance(part.type)));
        if (const auto wrong = course::firstWrongElement(buffer, results[at], tolerance_)) {
            result.met = false;
            result.detail = course::describe(*wrong, buffer, buffers_);
            result.wrong = wrong;
            return result;
        }
    }
    result.bound = widest;
    result.detail = widest.value_or(0) > 0
                        ? fmt::format("the reference's, within {:g}%", 100 * widest.value_or(0))
                        : "exactly the reference's";
    return result;
}

Mark Assignment::markOfFailure(std::string file, Diagnostic error) const {
    Mark mark{std::move(file), seed_, std::move(error)};
    if (setting_->hasReference())
        mark.targets.push_back({TargetResult::Kind::Results, "results"});
    mark.targets.push_back({TargetResult::Kind::Safety, "safety"});
    for (const Target& target : targets_)
        mark.targets.push_back({.name = target.text});
    return mark;
}

Mark Assignment::mark(const Scenario& submission, const RunOptions& options) const {
    std::vector<Bytes> results;
    std::optional<Diagnostic> fault;
    RunOptions limited = options;
    limited.maxInstructions = maxInstructions_;
    limited.onTranslated = [this](Translation& translation) { impose(translation); };
    try {
        const Run run = runWithValues(setting_->around(submission, filesRead_, options.control),
                                      limited, results, fault);
        if (const std::optional<Diagnostic> refusal = refusalIn(run))
            failWith(*refusal);
        Mark mark{.file = submission.name, .seed = seed_, .counters = run.report.counters()};
        if (setting_->hasReference())
            mark.targets.push_back(compare(results));
        mark.targets.push_back({.kind = TargetResult::Kind::Safety,
                                .name = "safety",
                                .met = !fault,
                                .detail = fault ? fault->message : "no race or stray access",
                                .line = fault && fault->file.empty() ? fault->range.line : 0});
        const RunSummary summary = summaryOf(run);
        for (const Target& target : targets_)
            mark.targets.push_back(target.resultOn(summary));
        return mark;
    } catch (InputError& error) {
        // The assignment's lines were put after the submission's last.
        const std::string& text = submission.text;
        if (error.diagnostic.file.empty() &&
            error.diagnostic.range.line > std::ranges::count(text, '\n') + 1)
            error.diagnostic.range = {};
        return markOfFailure(submission.name, error.diagnostic);
    } catch (const std::bad_alloc&) {
        return markOfFailure(submission.name,
                             InputError("the computer ran out of memory").diagnostic);
    }
}

Mark markOwnTargets(const Scenario& scenario, const RunOptions& options,
                    const std::vector<Target>& further) {
    try {
        if (!readPreamble(scenario).hasReference)
            return markOfRun(simulate(scenario, options), further);
        Mark mark = Assignment(scenario, {}, options).mark(scenario, options);
        for (const Target& target : mark.error ? std::vector<Target>() : further)
            mark.targets.push_back(target.resultOn({mark.counters}));
        return mark;
    } catch (const InputError& error) {
        return {.file = scenario.name, .error = error.diagnostic};
    }
}

} // namespace warpscope
