#include "model/course/setting.h"

#include "model/course/directive_roles.h"
#include "model/course/targets.h"
#include "model/cuda/lowering/storage.h"
#include "model/launch/buffers/buffers.h"
#include "model/scenario/sandbox.h"
#include "model/tokens/integer_expression.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::course {
namespace {

using source::Directive;
using source::isOneOf;
using source::Item;
using source::Token;

/// The header through which a submission gets the assignment's declarations.
constexpr std::string_view kDeclarationsFile = "the assignment";

/// Offers only what the assignment has read. So no submission can include a solution, or another
/// student's file.
class FilesOfAssignment : public Files {
public:
    FilesOfAssignment(std::shared_ptr<const Files> real, std::vector<FileRead> reads,
                      std::string declarations)
        : real_(std::move(real)), reads_(std::move(reads)),
          declarations_(fileOfText(std::string(kDeclarationsFile), std::move(declarations))) {
        declarations_.path = kDeclarationsFile; // An empty path would mean the input.
    }

    FileLookup find(const FileQuery& query) const override {
        if (query.name == kDeclarationsFile)
            return {FileLookup::Outcome::Found, declarations_};
        for (const FileRead& read : reads_)
            if (read.name == query.name && read.from == query.from)
                return {FileLookup::Outcome::Found, read.file};
        return {};
    }

    std::unique_ptr<TemporaryFile> temporaryFile(const std::string& name) const override {
        if (!real_)
            throw WriteError(name, "there is no disk");
        return real_->temporaryFile(name);
    }

private:
    std::shared_ptr<const Files> real_;
    std::vector<FileRead> reads_;
    InputFile declarations_;
};

/// Gives each line, with its number, to `edit`.
template <typename Edit>
std::string withLinesEdited(std::string_view text, Edit edit) {
    std::string result;
    for (int number = 1; !text.empty(); ++number) {
        std::string line(text.substr(0, text.find('\n')));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        edit(number, line);
        result += line + '\n';
    }
    return result;
}

std::string firstWordOf(const std::string& argument) {
    return source::tokenize(argument).front().text;
}

/// "add" of "add<float><<<1, 32>>>(a)".
std::string launchedName(const std::string& launch) {
    return std::string(source::trimmed(launch.substr(0, launch.find('<'))));
}

/// The name that a `//@ param` line sets, or nothing for any other line.
std::string parameterSetBy(const std::string& line) {
    try {
        const std::vector<Directive> found = source::readDirectives(line);
        return !found.empty() && found[0].name == "param" ? firstWordOf(found[0].argument) : "";
    } catch (const InputError&) {
        return {}; // A misspelt directive, which is dropped like the rest.
    }
}

bool shapesTheRun(const Directive& directive) {
    return roleOfDirective(directive.name) == DirectiveRole::ShapesTheRun;
}

void addNamesIn(std::span<const Token> tokens, std::vector<std::string>& names) {
    for (const Token& token : tokens)
        if (source::isName(token))
            names.push_back(token.text);
}

std::string textOfItem(const Item& item) {
    std::string text;
    for (const Token& token : std::span(item.begin, item.end))
        text += token.kind == source::TokenKind::Pragma ? "\n#pragma " + token.text + "\n"
                                                        : token.text + " ";
    const std::string scope = item.scope.substr(0, item.scope.rfind("::"));
    return scope.empty() ? text + "\n" : fmt::format("namespace {} {{ {} }}\n", scope, text);
}

bool itemNames(const Item& item, const std::string& name) {
    return std::ranges::count(item.valueNames, name) + std::ranges::count(item.typeNames, name) > 0;
}

/// Unless the assignment names a compiler, its kernels run as written.
Scenario withFixedCompiler(Scenario scenario) {
    if (readPreamble(scenario).settings.compiler.value_or(Compiler::Auto) == Compiler::Auto)
        scenario.overrides.settings.compiler = Compiler::Builtin;
    return scenario;
}

} // namespace

Setting::Setting(Scenario assignment, const Control& control)
    : scenario_(withFixedCompiler(std::move(assignment))), control_{control.stop},
      machine_(machineFor(scenario_, readPreamble(scenario_).settings, unheard_)),
      unit_(scenario_, unheard_, control_) {
    unit_.readCode(machine_);
    readLaunches();
    readMacros();
    pinParameters();
}

void Setting::readLaunches() {
    std::optional<std::string> chosen = std::exchange(scenario_.overrides.kernel, std::nullopt);
    for (const Directive& directive : directives()) {
        if (directive.name == "launch")
            launches_[directive.range.line] = directive.argument;
        else if (directive.name == "kernel" && !chosen)
            chosen = directive.argument;
    }
    if (launches_.empty())
        throw InputError("an assignment needs a '//@ launch' line, so that every submission runs "
                         "alike");
    // The window's menu of kernels may have chosen one that is never launched.
    const auto isOther = [name = launchedName(chosen.value_or(""))](const auto& launch) {
        return launchedName(launch.second) != name;
    };
    if (!std::ranges::all_of(launches_, isOther))
        std::erase_if(launches_, isOther);

    for (const Directive& directive : directives()) {
        if (directive.name != "reference")
            continue;
        const std::string& text = directive.argument;
        const std::size_t split = text.find(" for ");
        const std::string kernel = split == std::string::npos
                                       ? launchedName(launches_.rbegin()->second)
                                       : std::string(source::trimmed(text.substr(split + 5)));
        const std::string reference = launchedName(text.substr(0, split));
        const auto launchesIt = [&](const auto& each) {
            return launchedName(each.second) == kernel;
        };
        if (reference.empty() || reference == kernel || std::ranges::none_of(launches_, launchesIt))
            throw InputError(
                "A reference line reads '//@ reference NAME', and names another kernel "
                "than the one that is launched. It may end in 'for KERNEL'.",
                directive.range);
        references_[kernel] = source::trimmed(text.substr(0, split));
        if (source::containsAnyOf(text, {"<<<"}))
            ownLaunches_[directive.range.line] = references_[kernel];
    }
}

void Setting::readMacros() {
    for (const source::SourceFile& file : unit_.files) {
        const source::Tokens tokens = source::tokenize(file.text);
        for (const Token* at = tokens.data(); at + 3 < tokens.data() + tokens.size(); ++at) {
            if (!at->startsLine || !at->is("#") || !at[1].is("define") || at[2].startsLine)
                continue;
            const Token* end = std::find_if(at + 3, &tokens.back(),
                                            [](const Token& each) { return each.startsLine; });
            Macro macro{source::spell({at + 2, end})};
            addNamesIn({at + 3, end}, macro.names);
            macros_.try_emplace(at[2].text, std::move(macro));
        }
    }
}

std::set<std::string> Setting::withNamesOfMacros(std::vector<std::string> names) const {
    std::set<std::string> all;
    while (!names.empty()) {
        const auto [name, fresh] = all.insert(names.back());
        names.pop_back();
        if (const auto macro = macros_.find(*name); fresh && macro != macros_.end())
            names.insert(names.end(), macro->second.names.begin(), macro->second.names.end());
    }
    return all;
}

void Setting::pinParameters() {
    std::vector<std::string> names;
    for (const Directive& directive : directives()) {
        if (directive.name == "vary")
            names.push_back(firstWordOf(directive.argument));
        else if (shapesTheRun(directive) && directive.name != "param")
            addNamesIn(directive.tokens(), names);
    }
    const std::set<std::string> used = withNamesOfMacros(std::move(names));
    for (const auto& [name, text] : unit_.inputs.given())
        if (used.contains(name))
            pinned_[name] = text;
    for (const Parameter& each : unit_.inputs.parameters())
        if (used.contains(each.name) && (macros_.contains(each.name) || declares(each.name)))
            pinned_[each.name] = std::to_string(each.value);
}

bool Setting::declares(const std::string& name) const {
    return std::ranges::any_of(unit_.items, [&](const Item& item) {
        return item.kind == Item::Kind::Data && itemNames(item, name);
    });
}

std::vector<Parameter> Setting::namedIntegers() const {
    std::vector<Parameter> all = unit_.inputs.parameters();
    for (const auto& [name, macro] : macros_)
        if (const auto value = source::evaluateInteger(unit_.expanded({"expect", name})))
            all.push_back({name, *value});
    return all;
}

std::map<std::string, std::vector<ElementPart>> Setting::bufferParts() const {
    Diagnostics unheard;
    source::SourceUnit unit(scenario_, unheard, control_);
    unit.readCode(machine_);
    source::Context context(unit);
    source::declareBuffers(context, unit.directives);
    std::map<std::string, std::vector<ElementPart>> parts;
    for (const auto& [name, symbol] : context.names.bufferScope->symbols)
        if (const source::CType& type = symbol.value.type; type.isArray())
            for (const source::ScalarPart& part : scalarPartsOf(innermost(type)))
                parts[name].push_back({part.offsetBytes, part.type.scalar, part.path});
    return parts;
}

Scenario Setting::withLaunches(const std::map<int, std::string>& launches) const {
    std::set<int> dropped;
    for (const Directive& directive : directives())
        if (isOneOf(directive.name, {"launch", "kernel"}))
            dropped.insert(directive.range.line);
    Scenario scenario = scenario_;
    scenario.text = withLinesEdited(scenario_.text, [&](int number, std::string& line) {
        if (launches.contains(number))
            line = "//@ launch " + launches.at(number);
        else if (dropped.contains(number))
            line.clear();
    });
    return scenario;
}

Scenario Setting::starter() const {
    return withLaunches(launches_);
}

Scenario Setting::reference() const {
    if (launchesReferenceApart())
        return withLaunches(ownLaunches_);
    std::map<int, std::string> launches = launches_;
    for (auto& [line, launch] : launches) {
        const auto reference = references_.find(launchedName(launch));
        if (reference == references_.end())
            continue;
        // A template without arguments takes those of the kernel that it stands for.
        const bool inherits = std::ranges::any_of(unit_.items, [&](const Item& item) {
            return item.isTemplate && itemNames(item, reference->second);
        });
        launch.replace(0, launch.find(inherits ? "<" : "<<<"), reference->second);
    }
    return withLaunches(launches);
}

/// The macros, types, constants and helpers that the submission uses and leaves to the assignment,
/// and the kernels that are launched beside its own.
std::string Setting::declarationsMissingFrom(const source::SourceUnit& submission) const {
    std::vector<std::string> names;
    addNamesIn(submission.tokens, names);
    for (const Directive& directive : submission.directives)
        addNamesIn(submission.expanded(directive), names);
    std::set<std::string> own;
    for (const Item& item : submission.items) {
        own.insert(item.valueNames.begin(), item.valueNames.end());
        own.insert(item.typeNames.begin(), item.typeNames.end());
    }
    std::vector<Item> offered;
    for (const Item& item : unit_.items) {
        const auto named = [&](const std::string& name) { return itemNames(item, name); };
        const auto launchesIt = [&](const auto& launch) {
            const std::string kernel = launchedName(launch.second);
            return named(kernel) && !references_.contains(kernel);
        };
        if (std::ranges::none_of(own, named) &&
            (item.kind != Item::Kind::Kernel ||
             (hasReference() && std::ranges::any_of(launches_, launchesIt))))
            offered.push_back(item);
    }
    for (std::size_t at = 1; at + 1 < submission.tokens.size(); ++at)
        if (macros_.contains(submission.tokens[at].text) && isDeclaredAt(submission.tokens, at))
            own.insert(submission.tokens[at].text);

    const std::set<std::string> used = withNamesOfMacros(std::move(names));
    const std::vector<bool> needed = itemsNeeded(offered, {used.begin(), used.end()});
    std::string text;
    for (std::size_t item = 0; item < offered.size(); ++item)
        text += needed[item] ? textOfItem(offered[item]) : "";
    for (const auto& [name, macro] : macros_)
        text +=
            used.contains(name) && !own.contains(name) ? "#define " + macro.definition + "\n" : "";
    return text;
}

Scenario Setting::around(const Scenario& submission, const FileLog& filesOfAssignment,
                         const Control& control) const {
    if (submission.text.find_first_not_of(" \t\n") == std::string::npos)
        throw InputError("the file is empty");
    Scenario scenario = scenario_;
    scenario.name = submission.name;
    scenario.overrides.defines.insert(pinned_.begin(), pinned_.end());
    // Its own param lines stay, unless they would change the task: a slider writes such lines.
    std::set<std::string> ownParameters;
    scenario.text = withLinesEdited(submission.text, [&](int /*number*/, std::string& line) {
        const std::string name = parameterSetBy(line);
        if (!name.empty() && !pinned_.contains(name)) {
            ownParameters.insert(name);
            return;
        }
        for (std::size_t at = line.find("//@"); at != std::string::npos; at = line.find("//@", at))
            line[at += 2] = ' ';
    });
    scenario.text += '\n';
    std::vector<std::string> given;
    for (const Directive& directive : directives()) {
        const bool isParam = directive.name == "param";
        if (!shapesTheRun(directive) || directive.name == "expect" ||
            (directive.name == "launch" && !launches_.contains(directive.range.line)) ||
            (isParam && ownParameters.contains(firstWordOf(directive.argument))))
            continue;
        scenario.text += fmt::format("//@ {} {}\n", directive.name, directive.argument);
        if (!isParam)
            given.push_back(directive.name + directive.argument);
    }
    if (hasReference()) {
        scenario.text += "//@ reference\n"; // The front end only asks whether there is one.
        given.emplace_back("reference");
    }
    // An open comment would swallow those lines, and cleaning may uncover some of the file's own.
    std::vector<std::string> inForce;
    for (const Directive& directive : directivesOf(scenario.text))
        if (directive.name != "param")
            inForce.push_back(directive.name + directive.argument);
    if (inForce != given)
        throw InputError("this is not a plain CUDA file, or one of its comments never ends");

    const std::vector<FileRead> reads = filesOfAssignment.reads();
    scenario.files = std::make_shared<FilesOfAssignment>(scenario_.files, reads, "");
    Diagnostics unheard;
    source::SourceUnit unit(scenario, unheard, control);
    unit.readCode(machine_);
    if (unit.snippet)
        throw InputError(fmt::format("there is no __global__ function here; the assignment "
                                     "launches {}",
                                     source::inQuotes(launchedName(launches_.rbegin()->second))));
    scenario.files =
        std::make_shared<FilesOfAssignment>(scenario_.files, reads, declarationsMissingFrom(unit));
    scenario.overrides.forcedIncludes.emplace_back(kDeclarationsFile);
    return scenario;
}

} // namespace warpscope::course
