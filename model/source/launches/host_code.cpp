#include "model/source/launches/host_code.h"

#include "model/source/lowering/arithmetic.h"
#include "model/source/lowering/constants.h"
#include "model/source/lowering/conversions.h"
#include "model/source/lowering/declarations.h"
#include "model/source/lowering/expressions.h"
#include "model/source/lowering/names.h"
#include "model/source/lowering/objects.h"
#include "model/source/lowering/overloads.h"
#include "model/source/lowering/type_resolution.h"
#include "model/source/token_patterns.h"
#include "model/source/words.h"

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

class HostReader {
public:
    explicit HostReader(Context& c) : c(c) {}

    /// Leaves the current scope as it is when `target`, in `function`, is reached.
    void reach(const Item& function, const Token* target) {
        const DepthGuard guard(calls);
        enterFunction(function);
        goal = target;
        walk(function.body);
    }

    bool ruledOut = false;

    Parser parserAt(const Token* start) {
        constexpr std::size_t kMostNames =
            256; // Only those that change how code parses are listed.
        return c.parserAt(start, std::span(names).first(std::min(names.size(), kMostNames)));
    }

private:
    struct Call {
        TemplateValues templateValues;
        std::vector<std::optional<Value>> arguments;
    };

    /// The values that the function gets at its first call that is not ruled out.
    Call firstCallOf(const Item& function) {
        constexpr int kDeepestCaller = 4;
        const std::string_view name = unqualified(function.valueNames.back());
        std::optional<Call> first;
        for (const Item& caller : c.unit.items) {
            if (!isHostFunction(caller) || &caller == &function || calls > kDeepestCaller)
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
            Parser parser = parserAt(start);
            for (const TemplateArgument& argument : parser.name().arguments) {
                call.templateValues.emplace_back();
                succeeds(
                    [&] { call.templateValues.back() = evaluateTemplateArgument(c, argument); });
            }
            parser.expect("(");
            for (const Expr* argument : parser.listUntil(")"))
                call.arguments.push_back(knownValue(*argument));
        });
        return call;
    }

    std::optional<Value> knownValue(const Expr& expr) {
        const Symbol* variable =
            expr.kind == Expr::Kind::Name ? hostVariable(expr.name.text) : nullptr;
        if (variable != nullptr && variable->kind == Symbol::Kind::Variable &&
            variable->value.type.isRecord())
            return variable->value;
        std::optional<Value> value;
        succeeds([&] {
            value = constantValue(
                c, [&] { return lower(c, expr); }, "A host value");
        });
        return value;
    }

    void enterFunction(const Item& function) {
        Call call = firstCallOf(function);
        names.clear();
        c.scope = &c.newScope(&scopeOfItem(c, function));
        succeeds([&] {
            const Declaration& declaration = *c.parserAt(function.begin).declaration();
            for (const ParameterSyntax& parameter : declaration.templateParameters) {
                names.emplace_back(parameter.name, parameter.type == nullptr);
                c.scope->symbols[parameter.name].kind = Symbol::Kind::Unknown;
            }
            if (const auto bound = bindTemplate(c, declaration, *c.scope, call.templateValues))
                c.scope = &c.newScope(bound->scope);
            if (declaration.declarators.empty() || !declaration.declarators[0].function)
                return;
            const std::vector<ParameterSyntax>& parameters =
                declaration.declarators[0].function->parameters;
            call.arguments.resize(parameters.size());
            if (declaration.declarators[0].name.text == "main" && !parameters.empty())
                call.arguments[0] =
                    Value::of(ir::Type::I32, Operand::constant(1), spanOf(*function.begin));
            for (std::size_t k = 0; k < parameters.size(); ++k)
                bind(*parameters[k].token, *parameters[k].type,
                     [&](const std::optional<CType>&) { return call.arguments[k]; });
        });
    }

    using ValueSource = std::function<std::optional<Value>(const std::optional<CType>&)>;

    /// A value from -D wins over the program's own.
    void bind(const Token& name, const TypeSyntax& syntax, const ValueSource& source) {
        Symbol symbol{Symbol::Kind::Unknown};
        succeeds([&] {
            std::optional<CType> type;
            if (!mentionsAuto(syntax))
                symbol.value.type = *(type = decayed(resolveType(c, syntax)));
            if (type && type->isPointer())
                return;
            std::optional<Value> value = givenValue(c, name.text, name);
            if (!value)
                value = source(type);
            if (value && type && !sameType(value->type, *type))
                value = constantValue(
                    c, [&] { return convert(c, *value, *type); }, "A host value");
            if (!value && type && type->isRecord() && !holdsUnion(*type)) {
                value = zeroOf(c, *type, spanOf(name));
                forgetParts(value->parts);
            }
            if (value)
                symbol = {Symbol::Kind::Variable, *value};
        });
        if (c.fileNames.isType.contains(name.text))
            names.emplace_back(name.text, false);
        c.scope->symbols[name.text] = std::move(symbol);
    }

    /// A struct may be known in part. A register that nothing sets stands for an unknown member.
    void forgetParts(std::span<Operand> parts) {
        for (Operand& part : parts)
            part = Operand::reg(c.code.newRegister());
    }

    /// Empty if the variable is not a struct with that member.
    static std::span<Operand> partsOfMember(Symbol& variable, const std::string& member) {
        Value& value = variable.value;
        if (variable.kind == Symbol::Kind::Variable && value.type.isRecord() &&
            !holdsUnion(value.type))
            for (const Field& field : value.type.record->fields)
                if (field.name == member)
                    return std::span(value.parts)
                        .subspan(field.firstScalar, scalarCountOf(field.type));
        return {};
    }

    void forget(Symbol& variable, const Token* mention) {
        const std::span<Operand> member =
            mention[1].is(".") ? partsOfMember(variable, mention[2].text) : std::span<Operand>{};
        forgetParts(member);
        if (member.empty())
            variable.kind = Symbol::Kind::Unknown;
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
        if (at->is("{"))
            walkBlock(at, end, holdsGoal);
        else if (at->is("if") && at[1].is("("))
            walkIf(at, end, holdsGoal);
        else if (at->is("switch") && holdsGoal && at[1].is("(") && skipGroup(at + 1)->is("{"))
            walkSwitch(at);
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

    std::optional<std::uint64_t> knownBitsAt(const Token* start) {
        std::optional<Value> value;
        succeeds([&] { value = knownValue(*parserAt(start).expression()); });
        return value && value->type.isInteger() ? std::optional(value->parts[0].bits)
                                                : std::nullopt;
    }

    /// Follows the goal's own case, and no earlier one.
    void walkSwitch(const Token* at) {
        const Token* open = skipGroup(at + 1);
        const std::optional<std::uint64_t> selector = knownBitsAt(at + 2);
        const Token* start = open + 1;
        bool matches = true;
        for (const Token* next = start; next <= goal;) {
            if (!next->is("case") && !next->is("default")) {
                next = endOf(next);
                continue;
            }
            const bool sharesLabel = matches && next == start && next != open + 1;
            matches = sharesLabel || !selector || next->is("default") ||
                      knownBitsAt(next + 1).value_or(*selector) == *selector;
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
        if (const std::optional<std::uint64_t> bits = knownBitsAt(at + 2))
            taken = *bits != 0;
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
            forgetAssigned(at, end);
            return;
        }
        c.scope = &c.newScope(c.scope);
        if (at->is("for") && at[1].is("("))
            walk(at + 2);
        walk(at->is("do") ? at + 1 : skipGroup(at + 1));
    }

    void forgetAssigned(const Token* at, const Token* end) {
        for (; at != end; ++at) {
            const Token& next = at[1].is(".") && isName(at[2]) ? at[3] : at[1];
            const bool assigned = isAssignmentSign(next.text) || isOneOf(next.text, {"++", "--"}) ||
                                  isOneOf(at[-1].text, {"++", "--", ">>"}) ||
                                  (at[-1].is("&") && isOneOf(at[-2].text, {"(", ","}));
            const bool declared = isTypeKeyword(at[-1]) || isName(at[-1]) || at[-1].is(".");
            if (Symbol* variable =
                    isName(*at) && assigned && !declared ? hostVariable(at->text) : nullptr;
                variable != nullptr && (!at[-1].is(">>") || at[-2].is("cin")))
                forget(*variable, at);
        }
    }

    /// A variable of the host's own functions, unless -D has settled it.
    Symbol* hostVariable(const std::string& name) const {
        for (Scope* scope = c.scope; scope != c.fileScope && scope->path.empty();
             scope = scope->parent)
            if (const auto found = scope->symbols.find(name); found != scope->symbols.end())
                return c.unit.inputs.given().contains(name) ? nullptr : &found->second;
        return nullptr;
    }

    void walkSimple(const Token* at, const Token* end) {
        bool followed = false;
        succeeds([&] {
            Parser parser = parserAt(at);
            if (parser.startsDeclaration()) {
                declareOnHost(*parser.declaration());
                followed = true;
            } else if (isName(*at) && hostVariable(at->text) != nullptr) {
                followed = assign(*parser.expression());
            }
        });
        if (!followed)
            forgetAssigned(at, end);
    }

    void declareOnHost(const Declaration& declaration) {
        if (declaration.kind != Declaration::Kind::Plain) {
            for (const Declarator& alias : declaration.declarators)
                names.emplace_back(alias.name.text, true);
            declare(c, declaration);
            return;
        }
        for (const Declarator& declarator : declaration.declarators)
            if (!declarator.function && declarator.type != nullptr)
                bind(*declarator.name.token, *declarator.type,
                     [&](const std::optional<CType>& type) {
                         const bool hasValue =
                             declarator.initialiser != nullptr ||
                             (type && type->isRecord() && hasConstructors(*type->record));
                         return hasValue ? std::optional(constantVariable(c, declarator, type))
                                         : std::nullopt;
                     });
    }

    /// `n = ...`, `n *= ...` or `block.x = ...`
    bool assign(const Expr& expr) {
        if (expr.kind != Expr::Kind::Assignment)
            return false;
        const Expr& target = *expr.operands[0];
        const bool member = target.kind == Expr::Kind::Member;
        const Expr& whole = member ? *target.operands[0] : target;
        Symbol* variable = whole.kind == Expr::Kind::Name ? hostVariable(whole.name.text) : nullptr;
        if (variable == nullptr || variable->value.type.isPointer() ||
            variable->value.type.isVoid())
            return false;
        const CType type = member ? typeOf(c, target) : variable->value.type;
        const std::string_view sign = expr.sign->text;
        const Step step(c, *expr.sign);
        const Expr& source = *expr.operands[1];
        const bool chained = source.kind == Expr::Kind::Assignment;
        if (chained && !assign(source))
            return false;
        const Value value = constantValue(
            c,
            [&] {
                const Value right = lower(c, chained ? *source.operands[0] : source);
                return convert(c,
                               sign == "="
                                   ? right
                                   : arithmetic(c, *binaryOperator(sign.substr(0, sign.size() - 1)),
                                                readOperand(c, lower(c, target)),
                                                readOperand(c, right), expr.span),
                               type);
            },
            "A host value");
        if (!member) {
            *variable = {Symbol::Kind::Variable, value};
            return true;
        }
        const std::span<Operand> parts = partsOfMember(*variable, target.name.text);
        if (!parts.empty())
            std::ranges::copy(value.parts, parts.begin());
        return !parts.empty();
    }

    Context& c;
    const Token* goal = nullptr;
    std::vector<ScopedName> names;
    int calls = 0;
    int attemptsLeft = 16;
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
        Parser parser = reader.parserAt(launch.start);
        request = readLaunch(c, parser);
        request->ruledOut = reader.ruledOut;
    });
    // A zero is a placeholder that some call was to fill in.
    for (std::optional<Dim3> LaunchRequest::*shape : {&LaunchRequest::grid, &LaunchRequest::block})
        if (request && ((*request).*shape).value_or(Dim3{}).count() == 0)
            ((*request).*shape).reset();
    return request;
}

} // namespace warpscope::source
