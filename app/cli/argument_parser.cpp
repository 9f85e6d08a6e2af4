#include "app/cli/argument_parser.h"

#include "app/cli/console.h"
#include "app/cli/setting_options.h"
#include "model/scenario/nvcc_flags.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace warpscope {
namespace {

constexpr const char* kProgramSummary =
    "warpscope shows where a CUDA warp's memory traffic goes. With no command it opens the window.";
constexpr const char* kProgramExamples = "Examples:\n"
                                         "  warpscope -e 'LocalArray[threadIdx.x]' --arch k40\n"
                                         "  warpscope run -e 'a[2 * i]'\n"
                                         "  warpscope run transpose.cu -D PAD=1 --json\n\n"
                                         "`warpscope COMMAND --help` describes a command. Exit "
                                         "status: 0 done, 1 bad input, 2 bad usage.";

CommandOption snippetOption() {
    return {"-e,--snippet", "TEXT", "Take this snippet as the input"};
}

CLI::Option* declareOption(CLI::App& app, const CommandOption& declared, OptionValues& values) {
    const std::string name = declared.names.substr(declared.names.rfind(',') + 1);
    if (declared.valueName.empty())
        return app.add_flag_callback(
            declared.names, [&values, name] { values[name]; }, declared.help);
    CLI::Option* option = app.add_option(
        declared.names, CLI::callback_t([&values, name](const CLI::results_t& given) {
            values[name].insert(values[name].end(), given.begin(), given.end());
            return true;
        }),
        declared.help);
    option->take_all()->required(declared.required)->option_text(declared.valueName);
    if (!declared.choices.empty())
        option->check(CLI::IsMember(declared.choices));
    return option;
}

class ArgumentParser {
public:
    /// Declaring every option takes longer than a short run, so `named` leaves out all others'.
    ArgumentParser(std::span<const Command> commands, const Command* named)
        : commands_(named != nullptr ? std::span(named, 1) : commands) {
        program_.get_formatter()->column_width(28);
        program_.get_formatter()->label("SUBCOMMAND", "COMMAND");
        program_.set_help_flag("-h,--help", "Print this help");
        program_.set_version_flag("--version", "warpscope " WARPSCOPE_VERSION, "Print the version");
        program_.require_subcommand(0, 1);
        for (const Command& command : commands_)
            declareCommand(command);
        if (named == nullptr)
            declareInputs(program_, 1);
        program_.footer(kProgramExamples);
    }

    ParsedArguments parse(std::vector<std::string> arguments) {
        std::reverse(arguments.begin(), arguments.end());
        try {
            program_.parse(arguments);
        } catch (const CLI::CallForVersion& version) {
            return {.answer = std::string(version.what()) + "\n"};
        } catch (const CLI::Success&) {
            return {.answer = program_.help()};
        } catch (const CLI::Error& error) {
            throw UsageError(error.what());
        }
        collectInputs(program_);
        for (const Command& command : commands_) {
            if (program_.got_subcommand(command.name)) {
                parsed_.command = &command;
                collectInputs(*program_.get_subcommand(command.name));
            }
        }
        parsed_.options.erase("--snippet");
        return std::move(parsed_);
    }

private:
    void declareCommand(const Command& command) {
        CLI::App& app = *program_.add_subcommand(command.name, command.summary)->group("Commands");
        for (const CommandOption& option : command.options)
            declareOption(app, option, parsed_.options);
        for (const std::string& one : command.exclusive) {
            for (const std::string& other : command.exclusive) {
                if (one < other)
                    app.get_option(one)->excludes(other);
            }
        }
        if (command.maxInputs > 0)
            declareInputs(app, command.maxInputs);
        if (!command.example.empty())
            app.footer("Example:\n  " + command.example);
    }

    void declareInputs(CLI::App& app, int maxInputs) {
        const bool any = maxInputs == Command::kAnyInputs;
        if (any)
            app.add_option("INPUT", CLI::callback_t([](const CLI::results_t&) { return true; }),
                           "Files, or folders of .cu files")
                ->expected(-1)
                ->allow_extra_args()
                ->take_all()
                ->option_text("...");
        for (int input = 1; !any && input <= maxInputs; ++input)
            app.add_option(input == 1 ? "INPUT" : fmt::format("INPUT{}", input),
                           CLI::callback_t([](const CLI::results_t&) { return true; }),
                           input == 1 ? "A scenario, PTX, a trace or an exported picture; - reads "
                                        "standard input"
                                      : "Another")
                ->option_text(" ");
        declareOption(app, snippetOption(), parsed_.options);
        for (const CommandOption& option : settingOptions())
            declareOption(app, option, parsed_.options)->group("Settings");
    }

    /// Keeps files and snippets in the order given, which decides the sides of a comparison.
    void collectInputs(const CLI::App& app) {
        std::map<const CLI::Option*, std::size_t> taken;
        for (const CLI::Option* option : app.parse_order()) {
            if (option->get_positional() || option->check_lname("snippet"))
                parsed_.inputs.push_back(
                    {option->results().at(taken[option]++), !option->get_positional()});
        }
    }

    std::span<const Command> commands_;
    CLI::App program_{kProgramSummary, "warpscope"};
    ParsedArguments parsed_;
};

/// How many arguments the option takes up that starts with this one, or zero if it is not listed.
/// -D and -I are left to the reader of nvcc's flags, which keeps them in order with -U.
std::size_t lengthOfOption(const std::vector<CommandOption>& options, const std::string& argument) {
    for (const CommandOption& option : options) {
        if (option.names.find(argument.c_str(), 0, std::min(argument.find('='), argument.size())) ==
            std::string::npos)
            continue;
        for (const std::string& name : CLI::detail::split(option.names, ',')) {
            if (name == "-D" || name == "-I")
                continue;
            if (argument == name)
                return option.valueName.empty() ? 1 : 2;
            if (argument.starts_with(name + "="))
                return 1;
        }
    }
    return 0;
}

/// People bring nvcc's spelling with them, or a whole command line of it. Its flags become ours,
/// and go first, so that our own spelling wins.
std::vector<std::string> withNvccFlagsRespelled(std::span<const std::string> arguments,
                                                const std::vector<CommandOption>& own) {
    NvccFlags flags;
    try {
        flags = readNvccFlags(
            arguments, [&](const std::string& argument) { return lengthOfOption(own, argument); });
    } catch (const InputError& error) {
        throw UsageError(error.what());
    }
    for (const std::string& warning : flags.warnings)
        printRemark("warpscope: warning: " + warning);
    std::vector<std::string> respelled;
    for (const auto& [name, value] : flags.options) {
        if (name == "undefine") {
            std::erase_if(respelled,
                          [defined = "--define=" + value + "="](const std::string& each) {
                              return (each + "=").starts_with(defined);
                          });
        } else {
            respelled.push_back(fmt::format("--{}={}", name, value));
        }
    }
    const auto program = std::ranges::find(flags.rest, "nvcc");
    if (program != flags.rest.end() &&
        (program == flags.rest.begin() || lengthOfOption(own, program[-1]) < 2))
        flags.rest.erase(program);
    respelled.insert(respelled.end(), flags.rest.begin(), flags.rest.end());
    return respelled;
}

} // namespace

ParsedArguments parseArguments(const std::vector<Command>& commands,
                               std::vector<std::string> arguments) {
    if (!arguments.empty() && arguments.front() == "help") {
        arguments.erase(arguments.begin());
        arguments.emplace_back("--help");
    }
    std::vector<CommandOption> own = settingOptions();
    own.push_back(snippetOption());
    const auto command = std::ranges::find_if(commands, [&](const Command& each) {
        return !arguments.empty() && arguments.front() == each.name;
    });
    if (command != commands.end())
        own.insert(own.end(), command->options.begin(), command->options.end());
    const std::size_t named = command != commands.end() ? 1 : 0;
    std::vector<std::string> respelled =
        withNvccFlagsRespelled(std::span(arguments).subspan(named), own);
    if (command != commands.end())
        respelled.insert(respelled.begin(), command->name);
    return ArgumentParser(commands, named == 1 ? &*command : nullptr).parse(std::move(respelled));
}

OptionValues parseOptions(const std::vector<CommandOption>& options, const std::string& text) {
    OptionValues values;
    CLI::App app;
    app.set_help_flag();
    for (const CommandOption& option : options)
        declareOption(app, option, values);
    std::vector<std::string> arguments =
        withNvccFlagsRespelled(CLI::detail::split_up(text), options);
    std::reverse(arguments.begin(), arguments.end());
    try {
        app.parse(arguments);
    } catch (const CLI::Error& error) {
        throw UsageError(fmt::format("in the settings \"{}\": {}", text, error.what()));
    }
    return values;
}

} // namespace warpscope
