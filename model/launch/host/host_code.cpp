#include "model/launch/host/host_code.h"

#include "model/gpu/gpu.h"
#include "model/launch/host/host_buffers.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

namespace warpscope::source {
namespace {

bool isHostFunction(const Item& item) {
    return item.kind == Item::Kind::Function && item.body != nullptr && !item.onDevice;
}

/// From the token after a name with template arguments back to the name's last word.
const Token* wordBefore(const Token* after, const Token* floor) {
    const Token* at = after - 1;
    for (int angles = 0; at > floor && (angles > 0 || at->text.starts_with('>')); --at)
        angles += at->text.starts_with('>') ? static_cast<int>(at->text.size())
                  : at->is("<")             ? -1
                                            : 0;
    return at;
}

/// In any number of brackets, as macros leave it.
bool isSoleName(const Token* begin, const Token* end) {
    return std::count_if(begin, end,
                         [](const Token& each) { return !each.is("(") && !each.is(")"); }) == 1;
}

/// A figure of the GPU under its names in cudaDeviceProp and in cudaDeviceAttr.
struct DeviceFigure {
    const char* member;
    const char* attribute;
    int value;
};

std::array<DeviceFigure, 4> deviceFiguresOf(const Gpu& gpu) {
    return {{{"multiProcessorCount", "cudaDevAttrMultiProcessorCount", gpu.smCount},
             {"maxThreadsPerBlock", "cudaDevAttrMaxThreadsPerBlock", gpu.maxThreadsPerBlock},
             {"maxThreadsPerMultiProcessor", "cudaDevAttrMaxThreadsPerMultiProcessor",
              gpu.maxWarpsPerSm * kWarpLanes},
             {"warpSize", "cudaDevAttrWarpSize", kWarpLanes}}};
}

/// Follows the statements on the way to one token.
class HostReader {
public:
    explicit HostReader(Context& c) : variables(c), buffers(c, variables), c(c) {
        for (const Item& item : c.unit.items)
            if (isHostFunction(item))
                functions.emplace(item.valueNames.back(), &item);
    }

    /// Leaves the current scope as it is when `target`, in `function`, is reached.
    void reach(const Item& function, const Token* target) {
        const DepthGuard guard(calls);
        enterFunction(function, firstCallOf(function));
        goal = target;
        walk(function.body);
    }

    HostVariables variables;
    HostBuffers buffers;
    bool ruledOut = false;
    std::optional<HostGuess> caseValue;

private:
    static constexpr int kDeepestCall = 4;

    struct CallArgument {
        std::optional<Value> value;
        const Token* culprit = nullptr;
        std::shared_ptr<HostBuffer> buffer;
    };

    struct Call {
        TemplateValues templateValues;
        std::vector<CallArgument> arguments;
    };

    /// The values that the function gets at its first call that is not ruled out.
    Call firstCallOf(const Item& function) {
        const std::string_view name = unqualified(function.valueNames.back());
        std::optional<Call> first;
        for (const Item& caller : c.unit.items) {
            if (!isHostFunction(caller) || &caller == &function || calls > kDeepestCall)
                continue;
            for (const Token* at = caller.body; at != caller.end && attemptsLeft > 0; ++at) {
                if (!at->is(name) || (!at[1].is("(") && !at[1].is("<")))
                    continue;
                --attemptsLeft;
                ruledOut = false;
                reach(caller, at);
                if (!ruledOut)
                    return readCall(at);
                if (!first)
                    first = readCall(at);
            }
        }
        ruledOut = first.has_value();
        return first.value_or(Call{});
    }

    Call readCall(const Token* start) {
        Call call;
        succeeds([&] {
            Parser parser = variables.parserAt(start);
            for (const TemplateArgument& argument : parser.name().arguments) {
                call.templateValues.emplace_back();
                succeeds(
                    [&] { call.templateValues.back() = evaluateTemplateArgument(c, argument); });
            }
            parser.expect("(");
            for (const Expr* argument : parser.listUntil(")")) {
                c.culprit = nullptr;
                CallArgument& passed = call.arguments.emplace_back();
                passed.value = variables.valueOf(*argument);
                passed.culprit = c.culprit;
                passed.buffer = buffers.meantBy(argument->span.first, argument->span.last + 1);
            }
        });
        return call;
    }

    void enterFunction(const Item& function, Call call) {
        variables.enter(function);
        succeeds([&] {
            const Declaration& declaration = *c.parserAt(function.begin).declaration();
            for (const ParameterSyntax& parameter : declaration.templateParameters) {
                variables.names.emplace_back(parameter.name, parameter.type == nullptr);
                c.scope->symbols[parameter.name].kind = Symbol::Kind::Unknown;
            }
            if (const auto bound = bindTemplate(c, declaration, *c.scope, call.templateValues))
                c.scope = &c.newScope(bound->scope);
            if (!declaration.declarators.empty() && declaration.declarators[0].function)
                passArguments(declaration.declarators[0], std::move(call.arguments));
        });
    }

    void passArguments(const Declarator& function, std::vector<CallArgument> arguments) {
        const std::vector<ParameterSyntax>& parameters = function.function->parameters;
        arguments.resize(parameters.size());
        if (function.name.text == "main" && !parameters.empty())
            arguments[0].value =
                Value::of(ir::Type::I32, Operand::constant(1), spanOf(*function.name.token));
        for (std::size_t k = 0; k < parameters.size(); ++k) {
            variables.bind(*parameters[k].token, *parameters[k].type,
                           [&](const std::optional<CType>&) {
                               c.culprit = arguments[k].culprit;
                               return arguments[k].value;
                           });
            buffers.pointers.erase(parameters[k].name);
            if (arguments[k].buffer != nullptr)
                buffers.pointers[parameters[k].name] = arguments[k].buffer;
        }
    }

    /// The token after the statement that starts here.
    const Token* endOf(const Token* at) {
        const Step step(c, *at);
        if (at->is("{"))
            return skipGroup(at);
        if (at->is("do"))
            return endOf(endOf(at + 1));
        if (!isOneOf(at->text, {"if", "for", "while", "switch"}) || !at[1].is("("))
            return skipGroup(findOutsideBrackets(at, {";"}));
        const Token* end = endOf(skipGroup(at + 1));
        return at->is("if") && end->is("else") ? endOf(end + 1) : end;
    }

    /// Follows one statement, and returns the token after it. It stops where the goal is.
    const Token* walk(const Token* at) {
        const Step step(c, *at);
        while (at->kind == TokenKind::Pragma || at->is("try"))
            ++at;
        const Token* end = endOf(at);
        const bool holdsGoal = goal >= at && goal < end;
        c.culprit = nullptr;
        if (at->is("{"))
            walkBlock(at, end, holdsGoal);
        else if (at->is("if") && at[1].is("("))
            walkIf(at, end, holdsGoal);
        else if (at->is("switch") && holdsGoal && at[1].is("(") && skipGroup(at + 1)->is("{"))
            walkSwitch(at);
        else if (at->is("do") && end[-4].is("(") && isOneOf(end[-3].text, {"0", "false"}))
            walk(at + 1);
        else if (isOneOf(at->text, {"for", "while", "do", "switch"}))
            walkLoop(at, end, holdsGoal);
        else if (!holdsGoal)
            walkSimple(at, end);
        return end;
    }

    void walkBlock(const Token* open, const Token* end, bool holdsGoal) {
        Scope* outer = std::exchange(c.scope, &c.newScope(c.scope));
        for (const Token* at = open + 1; at < end - 1 && at <= goal;)
            at = walk(at);
        if (!holdsGoal)
            c.scope = outer;
    }

    /// Follows the goal's own case, and no earlier one.
    void walkSwitch(const Token* at) {
        const Token* open = skipGroup(at + 1);
        const std::optional<std::int64_t> selector = variables.integerAt(at + 2);
        const Token* unknown = selector || !isSoleName(at + 1, open) ? nullptr : c.culprit;
        const Token* start = open + 1;
        bool matches = true;
        for (const Token* next = start; next <= goal;) {
            if (!next->is("case") && !next->is("default")) {
                next = endOf(next);
                continue;
            }
            const bool sharesLabel = matches && next == start && next != open + 1;
            matches = sharesLabel || !selector || next->is("default") ||
                      variables.integerAt(next + 1).value_or(*selector) == *selector;
            if (unknown != nullptr) {
                const auto label = next->is("case") ? variables.integerAt(next + 1) : std::nullopt;
                caseValue = label ? std::optional(HostGuess{unknown, *label}) : std::nullopt;
            }
            next = start = skipGroup(findOutsideBrackets(next, {":"}));
        }
        ruledOut = ruledOut || !matches;
        while (start <= goal)
            start = walk(start);
    }

    /// A branch on something unknown is taken to be an option that was not given, or an error.
    void walkIf(const Token* at, const Token* end, bool holdsGoal) {
        const Token* yes = skipGroup(at + 1);
        const Token* afterYes = endOf(yes);
        std::optional<bool> taken;
        if (const std::optional<std::int64_t> condition = variables.integerAt(at + 2))
            taken = *condition != 0;
        else if (std::any_of(at, yes, [](const Token& each) { return each.is("cudaSuccess"); }))
            followCalls(at, yes);
        if (holdsGoal) {
            ruledOut = ruledOut || taken == (goal >= afterYes);
            taken = goal < afterYes;
        }
        if (taken && (*taken || afterYes != end) && goal >= yes)
            walk(*taken ? yes : afterYes + 1);
    }

    /// A launch in a loop is the loop's first. What any other loop assigns becomes unknown.
    void walkLoop(const Token* at, const Token* end, bool holdsGoal) {
        if (!holdsGoal) {
            variables.forgetAssigned(at, end);
            buffers.followLoop(at, end);
            return;
        }
        c.scope = &c.newScope(c.scope);
        if (at->is("for") && at[1].is("("))
            walk(at + 2);
        walk(at->is("do") ? at + 1 : skipGroup(at + 1));
    }

    void walkSimple(const Token* at, const Token* end) {
        variables.follow(at, end);
        if (!walkCall(at))
            followCalls(at, end);
    }

    /// Follows a call of one of the file's functions, for what it does to buffers and globals.
    bool walkCall(const Token* at) {
        const auto found = functions.find(at->text);
        if (found == functions.end() || !at[1].is("(") || calls > kDeepestCall ||
            callsToFollow == 0)
            return false;
        const Item* callee = found->second;
        --callsToFollow;
        Call call = readCall(at);
        for (const TokenSpan argument : listIn(at + 1))
            if (buffers.meantBy(argument.data(), argument.data() + argument.size()) == nullptr)
                buffers.follow(argument.data(), argument.data() + argument.size());
        const DepthGuard guard(calls);
        const Override scope(c.scope, c.scope);
        const Override names(variables.names, {});
        const Override pointers(buffers.pointers, buffers.pointers);
        const Override wholeBody(goal, callee->end);
        enterFunction(*callee, std::move(call));
        walk(callee->body);
        return true;
    }

    /// The calls of the CUDA runtime, wherever they stand in a statement.
    void followCalls(const Token* at, const Token* end) {
        buffers.follow(at, end);
        for (; at < end && c.unit.gpu != nullptr; ++at) {
            const bool properties = at->is("cudaGetDeviceProperties");
            if ((!properties && !at->is("cudaDeviceGetAttribute")) || end - at < 6 ||
                !at[2].is("&"))
                continue;
            if (Symbol* variable = variables.find(at[3].text);
                properties && variable != nullptr && !variable->value.parts.empty())
                variable->kind = Symbol::Kind::Variable;
            for (const DeviceFigure& figure : deviceFiguresOf(*c.unit.gpu))
                if (properties || at[5].is(figure.attribute))
                    variables.store(at[3].text, properties ? figure.member : "", figure.value);
        }
    }

    Context& c;
    std::map<std::string_view, const Item*> functions;
    const Token* goal = nullptr;
    int calls = 0;
    int attemptsLeft = 16;
    int callsToFollow = 32;
};

} // namespace

std::vector<HostLaunch> findHostLaunches(const SourceUnit& unit) {
    std::vector<HostLaunch> launches;
    for (const Item& item : unit.items) {
        if (!isHostFunction(item))
            continue;
        const Token* floor = item.body;
        for (const Token* at = item.body; at != item.end; ++at) {
            if (!at->is("<<<"))
                continue;
            const Token* word = wordBefore(at, std::exchange(floor, at));
            launches.push_back({&item, word, word->text});
        }
    }
    return launches;
}

std::optional<LaunchRequest> evaluateHostLaunch(Context& c, const HostLaunch& launch) {
    const Override scope(c.scope, c.scope);
    const Override host(c.onHost, true);
    std::optional<LaunchRequest> request;
    succeeds([&] {
        HostReader reader(c);
        reader.reach(*launch.function, launch.start);
        Parser parser = reader.variables.parserAt(launch.start);
        request = readLaunch(c, parser);
        request->ruledOut = reader.ruledOut;
        request->caseValue = reader.caseValue;
        for (Argument& argument : request->arguments)
            if (!argument.hostPointer.empty())
                argument.hostBuffer = *reader.buffers.named(argument.hostPointer);
    });
    // A zero is a placeholder that some call was to fill in.
    for (std::optional<Dim3> LaunchRequest::*shape : {&LaunchRequest::grid, &LaunchRequest::block})
        if (request && ((*request).*shape).value_or(Dim3{}).count() == 0)
            ((*request).*shape).reset();
    return request;
}

} // namespace warpscope::source
