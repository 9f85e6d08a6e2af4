#include "app/cli/command_line.h"

#include "app/cli/argument_parser.h"
#include "app/cli/console.h"
#include "app/cli/interruption.h"
#include "app/cli/setting_options.h"
#include "app/platform/compile_commands.h"
#include "app/platform/output_file.h"
#include "app/platform/this_process.h"
#include "model/base/paths.h"
#include "model/base/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpscope {
namespace {

OpenedInput openArgument(const InputArgument& argument, const Invocation& invocation,
                         const Control& control) {
    const std::filesystem::path path = pathFromUtf8(argument.text);
    std::error_code ignored;
    if (!argument.isSnippet && argument.text.find('[') != std::string::npos &&
        !std::filesystem::exists(path, ignored))
        throw InputError(fmt::format("there is no file named '{0}'; for a snippet, write -e '{0}'",
                                     clipped(argument.text, 80)));
    OpenedInput input =
        argument.isSnippet ? OpenedInput{snippetScenario(argument.text)} : openInput(path, control);
    input.scenario.overrides = withSettingOptions({}, invocation);
    if (const std::optional<std::string> build = invocation.value("--build"))
        applyBuildFlags(buildFlagsFor(path, pathFromUtf8(*build)), input.scenario);
    return input;
}

void checkInputCount(const std::vector<InputArgument>& inputs, const std::string& taker,
                     std::size_t least, std::size_t most) {
    if (inputs.size() < least)
        throw UsageError(taker + " needs an input: a file, - for standard input, or -e SNIPPET");
    if (inputs.size() > most)
        throw UsageError(fmt::format("{} takes {}{}, but got {}", taker, most > 1 ? "up to " : "",
                                     counted(most, "input"), inputs.size()));
    const auto isStandardInput = [](const InputArgument& input) {
        return !input.isSnippet && input.text == "-";
    };
    if (std::ranges::count_if(inputs, isStandardInput) > 1)
        throw UsageError("standard input can be read only once");
}

/// A bare word that names no file was most likely meant as a command.
void refuseUnknownCommand(const std::vector<std::string>& arguments,
                          const std::vector<Command>& commands) {
    if (arguments.empty())
        return;
    const std::string& word = arguments.front();
    std::vector<std::string> names;
    names.reserve(commands.size());
    for (const Command& command : commands)
        names.push_back(command.name);
    std::error_code ignored;
    if (word.find_first_of("-./\\[") == std::string::npos && word != "help" &&
        std::ranges::count(names, word) == 0 &&
        !std::filesystem::exists(pathFromUtf8(word), ignored))
        throw UsageError(fmt::format("'{}' is neither a command nor a file; the commands are {}",
                                     clipped(word, 80), fmt::join(names, ", ")));
}

int startWindow(const ParsedArguments& parsed, const OpenWindow& openWindow) {
    checkInputCount(parsed.inputs, "the window", 0, 1);
    WindowRequest request{.overrides = withSettingOptions({}, {.options = parsed.options})};
    for (const InputArgument& argument : parsed.inputs) {
        request.input = openArgument(argument, {.options = parsed.options}, {});
        std::error_code ignored;
        const std::filesystem::path path = pathFromUtf8(argument.text);
        if (!argument.isSnippet && argument.text != "-" &&
            !std::filesystem::is_other(path, ignored))
            request.path = path;
    }
    return openWindow(request);
}

int startCommand(const ParsedArguments& parsed, const Control& control, Scenario& atFault) {
    const Command& command = *parsed.command;
    checkInputCount(parsed.inputs, command.name, std::min(command.maxInputs, 1), command.maxInputs);
    Invocation invocation{.control = control, .options = parsed.options};
    withSettingOptions({}, invocation); // Bad usage is reported before bad input.
    invocation.open = [&](const std::string& path) {
        return openArgument({path}, invocation, {control.stop}).scenario;
    };
    for (const InputArgument& argument : parsed.inputs) {
        if (command.maxInputs == Command::kAnyInputs && !argument.isSnippet) {
            invocation.paths.push_back(argument.text);
            continue;
        }
        OpenedInput input = openArgument(argument, invocation, control);
        if (invocation.scenarios.empty())
            invocation.firstInput = std::move(input.stored);
        invocation.scenarios.push_back(std::move(input.scenario));
    }
    if (!invocation.scenarios.empty())
        atFault = {invocation.scenarios.front().text, invocation.scenarios.front().name};
    return command.run(invocation);
}

int runArguments(const std::vector<std::string>& arguments, bool isCommand,
                 const std::vector<Command>& commands, const OpenWindow& openWindow) {
    // It outlives the handlers below, so that partial files are gone before a signal ends us.
    std::optional<Interruption> interruption;
    Scenario atFault{.name = "warpscope"};
    try {
        refuseUnknownCommand(arguments, commands);
        const ParsedArguments parsed = parseArguments(commands, arguments);
        if (parsed.answer) {
            printResult(*parsed.answer);
            return kExitDone;
        }
        if (parsed.command == nullptr)
            return startWindow(parsed, openWindow);
        const Control control{interruption.emplace().token(), showProgress};
        const int status = startCommand(parsed, control, atFault);
        eraseProgress();
        return status;
    } catch (const UsageError& error) {
        printRemark(fmt::format("warpscope: error: {}", clipped(error.what(), 1000)));
        printRemark(
            fmt::format("See `warpscope {}--help`.", isCommand ? arguments.front() + " " : ""));
        return kExitBadUsage;
    } catch (const ReplacesInputError& error) {
        printRemark(fmt::format("warpscope: error: {}", error.what()));
        return kExitBadUsage;
    } catch (const InputError& error) {
        printDiagnostics({error.diagnostic}, atFault);
    } catch (const Cancelled&) {
        printRemark("warpscope: stopped");
    } catch (const std::bad_alloc&) {
        printRemark("warpscope: error: out of memory");
    } catch (const std::exception& error) {
        printRemark(fmt::format("warpscope: error: {}", error.what()));
    }
    return kExitBadInput;
}

} // namespace

bool namesCommand(int argc, char** argv, const std::vector<Command>& commands) {
    return argc > 1 && std::ranges::count(commands, argv[1], &Command::name) > 0;
}

int runCommandLine(int argc, char** argv, const std::vector<Command>& commands,
                   const OpenWindow& openWindow) {
    joinParentConsole();
    const bool isCommand = namesCommand(argc, argv, commands);
    const int status =
        runArguments({argv + std::min(argc, 1), argv + argc}, isCommand, commands, openWindow);
    if (status != kExitDone && !isCommand)
        showUnseenErrors();
    return status;
}

} // namespace warpscope
